#pragma once

#include "app/documents/drawingml/text_body.h"

#include <QHash>

#include <map>

namespace parlor::app {

class OfficeFile;

/// What a PowerPoint slide inherits from its layout, and that from its master.
struct SlideLayout {
    QString background; ///< The text of the shapes that are not placeholders.
    QHash<QString, Bullets> byIndex;
    QHash<QString, Bullets> byKind;

    /// For a ph element.
    Bullets bulletsAt(const XmlNode& place) const;
};

/// A ph element's type, with those that inherit alike as one: "title", "body", "ftr" and so on.
QString placeholderKind(const XmlNode& place);

/// Reads each layout and each master once.
class SlideLayouts {
public:
    explicit SlideLayouts(const OfficeFile& file) : file_(file) {}

    const SlideLayout& layout(const QString& part) { return read(part, false); }

private:
    const SlideLayout& read(const QString& part, bool isMaster);

    const OfficeFile& file_;
    std::map<QString, SlideLayout> known_;
};

} // namespace parlor::app
