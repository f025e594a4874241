#pragma once

#include "app/documents/text/markup.h"
#include "app/documents/text/symbol_fonts.h"

#include <QHash>
#include <QSet>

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
    std::optional<Look::Height> slightShift;
    std::optional<int> size; ///< In half points.
    std::optional<bool> struck;
    std::optional<bool> doublyStruck;
    std::optional<bool> highlighted;
    std::optional<bool> hidden;
    std::optional<SymbolFont> font;
    std::optional<QString> colour;
    /// What is behind the text: a highlight, or else the shading of a run, or else that of a paragraph.
    std::optional<QString> highlight;
    std::optional<QString> runGround;
    std::optional<QString> ground;

    /// Take a pPr and an rPr.
    void readParagraph(const XmlNode& properties);
    void readRun(const XmlNode& properties);
    void inherit(const DocxFormat& from);
    Look look() const;
    /// Whether its colour is that of its ground. `outer` is what is behind the paragraph.
    bool blendsInto(const QString& outer) const;
};

/// The colour, such as "ffffff", of the shading among some properties. Empty if it is unknown, and absent for none.
std::optional<QString> groundOf(const XmlNode& properties);

class DocxStyles {
public:
    /// Takes styles.xml.
    explicit DocxStyles(XmlPart&& xml);

    /// A paragraph's format, including what it inherits from its styles.
    DocxFormat ofParagraph(const XmlNode& properties) const;
    DocxFormat ofRun(const XmlNode& properties, const DocxFormat& paragraph) const;
    bool shadesCells(const QString& tableStyle) const { return shadingTables_.contains(tableStyle); }

private:
    QHash<QString, DocxFormat> styles_;
    QSet<QString> shadingTables_;
    QString usualStyle_;
    int usualSize_ = 0;
};

} // namespace parlor::app
