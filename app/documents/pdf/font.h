#pragma once

#include "app/documents/pdf/cmap.h"
#include "app/documents/pdf/file.h"
#include "app/documents/text/symbol_fonts.h"

#include <QHash>

namespace parlor::app::pdf {

/// The character collections that a file's fonts have asked for, such as "Adobe-Japan1".
using Collections = std::map<QString, CMap>;

/// Says what the bytes of a string show, and how wide.
class Font {
public:
    struct Character {
        QString text;     ///< U+FFFD if the font does not say.
        double width = 0; ///< For a size of 1.
    };

    Font(File& file, const Object& dictionary, Collections& collections);

    std::size_t codeLength(std::string_view bytes) const { return isComposite_ ? encoding_.codeLength(bytes) : 1; }
    const Character& character(unsigned code);

    bool isVertical() const { return isVertical_; }
    /// Its letters' height for a size of 1, which a Type 3 font is free to choose.
    double height() const { return height_; }
    /// Whether it has the large operators and brackets of displayed formulas.
    bool isForLargeSigns() const;

private:
    void readEncoding(const Object& encoding);
    void readWidths(const Object& dictionary);
    void readComposite(const Object& dictionary, Collections& collections);
    QString simpleText(unsigned code);
    QString compositeText(unsigned code);
    const QHash<unsigned, QString>& ownTexts();

    File& file_;
    QString name_;
    SymbolFont symbols_;
    bool isComposite_;
    bool isType3_;
    bool isVertical_ = false;
    double height_ = 1;
    Object descriptor_;
    CMap toUnicode_;

    std::string baseEncoding_;
    std::map<unsigned, std::string> differences_;

    CMap encoding_;
    const CMap* collection_ = nullptr;
    std::string glyphsOfNumbers_;

    /// By the first code or number of each stretch: its last, and its width.
    std::map<unsigned, std::pair<unsigned, double>> widths_;
    double usualWidth_ = 0;

    std::optional<QHash<unsigned, QString>> ownTexts_;
    std::map<unsigned, Character> characters_;
};

} // namespace parlor::app::pdf
