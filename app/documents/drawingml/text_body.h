#pragma once

#include <QString>

#include <array>
#include <optional>

namespace parlor::app {

class Relationships;
struct XmlNode;

struct Bullet {
    QString sign = {};   ///< Empty for a number, and for no bullet.
    QString scheme = {}; ///< Of a number, such as "alphaLcParenR".
    int start = 1;

    bool operator==(const Bullet&) const = default;
};

/// For each level of a list. An absent one is inherited.
using Bullets = std::array<std::optional<Bullet>, 9>;

Bullets bulletsOf(const XmlNode& listStyle);
Bullets withInherited(Bullets own, const Bullets& inherited);

/// A line for each paragraph of a txBody.
QString bodyText(const XmlNode& body, const Relationships& related, const Bullets& inherited = {});

} // namespace parlor::app
