#pragma once

#include "app/documents/text/markup.h"
#include "app/documents/text/symbol_fonts.h"

#include <QHash>

#include <optional>

namespace parlor::app {

class XmlPart;
struct XmlNode;

/// What a style, a paragraph or a run says of itself, as far as it changes the meaning. The rest is inherited.
struct DocxFormat {
    QString style;
    std::optional<QString> list;
    std::optional<int> level;
    std::optional<int> heading;
    std::optional<Look::Height> script;
    std::optional<Look::Height> shift;
    std::optional<bool> struck;
    std::optional<bool> doublyStruck;
    std::optional<bool> highlighted;
    std::optional<bool> hidden;
    std::optional<SymbolFont> font;

    /// Take a pPr and an rPr.
    void readParagraph(const XmlNode& properties);
    void readRun(const XmlNode& properties);
    void inherit(const DocxFormat& from);
    Look look() const;
};

class DocxStyles {
public:
    /// Takes styles.xml.
    explicit DocxStyles(XmlPart&& xml);

    /// With what its styles give it.
    DocxFormat ofParagraph(const XmlNode& properties) const;
    DocxFormat ofRun(const XmlNode& properties, const DocxFormat& paragraph) const;

private:
    QHash<QString, DocxFormat> styles_;
    QString usualStyle_;
};

} // namespace parlor::app
