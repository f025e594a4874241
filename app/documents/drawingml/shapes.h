#pragma once

#include "app/documents/drawingml/text_body.h"

#include <functional>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// Reads the shapes of a slide, or those that lie over a sheet.
struct ShapeReader {
    /// Takes a shape that fills a place of a slide's layout, and its ph element. Returns what stands for it.
    using Placeholder = std::function<QString(const XmlNode& shape, const XmlNode& place)>;

    const OfficeFile& file;
    const Relationships& related;
    Omissions& omissions;
    Placeholder readPlaceholder = {};

    /// Those in a group, a tree of shapes or a sheet's drawing, from back to front, which is their order for reading.
    QString allIn(const XmlNode& group) const;

private:
    QString one(const XmlNode& shape) const;
    QString frame(const XmlNode& data, const QString& description) const;
    QString table(const XmlNode& rows) const;
    QString leftOut(bool isObject, const QString& description) const;
};

} // namespace parlor::app
