#pragma once

#include <QHash>
#include <QSet>
#include <QString>

namespace parlor::app {

struct XmlNode;

/// The properties of CSS that change what a text means, by name.
using Declarations = QHash<QString, QString>;

/// Whether a style or a link element applies on a screen of any size.
bool isForScreens(const XmlNode& element);

/// The rules that need no layout to apply: those for one tag, class or id, outside any @media.
class StyleSheet {
public:
    void read(QStringView css);

    /// With the element's own style attribute. What some other rule might show is not taken as hidden.
    static Declarations of(const XmlNode& element, const QList<StyleSheet>& sheets);

private:
    struct Rule {
        Declarations declarations;
        qsizetype place = 0;
    };

    void addRule(QStringView selectors, const Declarations& declarations, bool isConditional);

    qsizetype rulesRead_ = 0;
    QHash<QString, Rule> rules_; ///< By selector, such as "p", ".note", "p.note" or "#top".
    QSet<QString> mayBeShown_;
};

} // namespace parlor::app
