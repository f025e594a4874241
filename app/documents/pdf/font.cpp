#include "app/documents/pdf/font.h"

#include "app/documents/pdf/glyphs.h"
#include "app/documents/text/encodings.h"

#include <QRegularExpression>

namespace parlor::app::pdf {
namespace {

/// Ligatures, Arabic's joined forms, and the radicals that share their shapes with ideographs.
bool isOnlyAShape(QChar character) {
    const int code = character.unicode();
    return (code >= 0xFB00 && code <= 0xFDFF) || (code >= 0xFE70 && code <= 0xFEFC) ||
           (code >= 0x2F00 && code <= 0x2FD5);
}

QString plain(const QString& given, SymbolFont symbols) {
    QString text;
    for (const QChar each : given) {
        if (each.isSpace())
            text += u' ';
        else if (each == QChar::SoftHyphen)
            text += u'-';
        else if (each.category() == QChar::Other_Control || each.unicode() >= 0xFFFE)
            text += QChar::ReplacementCharacter;
        else if (each.category() == QChar::Other_PrivateUse)
            text += shownIn(symbols, each);
        else
            text += isOnlyAShape(each) ? QString(each).normalized(QString::NormalizationForm_KC) : each;
    }
    return given.isNull() || !text.isValidUtf16() ? QString(QChar::ReplacementCharacter) : text;
}

/// What TeX's usual encodings have at a code.
QString textInTex(unsigned code) {
    static const QHash<unsigned, QString> others{{16, "“"},   {17, "”"},   {18, "„"},  {19, "«"},  {20, "»"},
                                                 {21, "–"},   {22, "—"},   {27, "ff"}, {28, "fi"}, {29, "fl"},
                                                 {30, "ffi"}, {31, "ffl"}, {136, "•"}, {159, "§"}, {189, "¡"},
                                                 {190, "¿"},  {191, "£"},  {215, "Œ"}, {247, "œ"}, {255, "ß"}};
    return others.value(code, code < 127 || (code >= 192 && code < 255) ? QString(QChar(code)) : QString());
}

} // namespace

Font::Font(File& file, const Object& dictionary, Collections& collections)
    : file_(file), name_(QString::fromStdString(dictionary["BaseFont"].name())), symbols_(symbolFontNamed(name_)),
      isComposite_(dictionary["Subtype"].name() == "Type0"), isType3_(dictionary["Subtype"].name() == "Type3"),
      descriptor_(dictionary["FontDescriptor"]) {
    if (const Object map = dictionary["ToUnicode"]; map.isStream())
        toUnicode_.read(file, file.data(map));
    if (isComposite_) {
        readComposite(dictionary, collections);
    } else {
        readEncoding(dictionary["Encoding"]);
        readWidths(dictionary);
    }
}

void Font::readEncoding(const Object& encoding) {
    baseEncoding_ = encoding.name() + encoding["BaseEncoding"].name();
    unsigned code = 0;
    for (const Object& item : encoding["Differences"].items())
        if (item.isNumber())
            code = item.integer();
        else
            differences_[code++] = item.name();
}

void Font::readWidths(const Object& dictionary) {
    const std::vector<double> matrix = dictionary["FontMatrix"].numbers();
    const double scale = isType3_ && !matrix.empty() ? matrix[0] : 0.001;
    unsigned code = dictionary["FirstChar"].integer();
    double widest = 0;
    for (const double width : dictionary["Widths"].numbers()) {
        widths_[code] = {code, width * scale};
        widest = std::max(widest, width * scale);
        ++code;
    }
    usualWidth_ = descriptor_["MissingWidth"].number() * scale;
    if (isType3_ && widest > 0 && (widest > 3 || widest < 0.2))
        height_ = widest / 0.8;
}

void Font::readComposite(const Object& dictionary, Collections& collections) {
    const Object encoding = dictionary["Encoding"];
    isVertical_ = encoding.name().ends_with('V') || encoding["WMode"].integer() == 1;
    if (encoding.isStream())
        encoding_.read(file_, file_.data(encoding));
    else
        encoding_.readNamed(file_, encoding.name());

    const std::vector<Object> descendants = dictionary["DescendantFonts"].items();
    const Object font = descendants.empty() ? dictionary["DescendantFonts"] : descendants[0];
    descriptor_ = font["FontDescriptor"];
    if (font["CIDToGIDMap"].isStream())
        glyphsOfNumbers_ = file_.data(font["CIDToGIDMap"]);
    if (const QString ordering = font["CIDSystemInfo"]["Ordering"].text(); !dictionary["ToUnicode"].isStream()) {
        const auto [entry, isNew] = collections.try_emplace(ordering);
        if (isNew)
            entry->second.readNamed(file_, "Adobe-" + ordering.toStdString() + "-UCS2");
        collection_ = &entry->second;
    }
    if (dictionary["ToUnicode"].name().starts_with("Identity") ||
        (!dictionary["ToUnicode"] && encoding.name().find("-UCS2-") != std::string::npos))
        toUnicode_.read(file_, "<0000> <FFFF> <0000> endbfrange");

    usualWidth_ = font["DW"].number(1000) / 1000;
    const std::vector<Object> items = font["W"].items();
    for (std::size_t i = 0; i + 1 < items.size(); i += items[i + 1].isArray() ? 2 : 3) {
        unsigned number = items[i].integer();
        if (!items[i + 1].isArray() && i + 2 < items.size())
            widths_[number] = {items[i + 1].integer(), items[i + 2].number() / 1000};
        for (const double width : items[i + 1].numbers()) {
            widths_[number] = {number, width / 1000};
            ++number;
        }
    }
}

const Font::Character& Font::character(unsigned code) {
    const auto [entry, isNew] = characters_.try_emplace(code);
    Character& character = entry->second;
    if (!isNew)
        return character;
    character.text = toUnicode_.text(code);
    if (character.text.isNull() || character.text.contains(u'\0') ||
        character.text.contains(QChar::ReplacementCharacter))
        character.text = isComposite_ ? compositeText(code) : simpleText(code);
    character.text = plain(character.text, symbols_);

    const unsigned number = encoding_.number(code).value_or(code);
    const auto after = widths_.upper_bound(number);
    if (after != widths_.begin() && number <= std::prev(after)->second.first)
        character.width = std::prev(after)->second.second;
    else
        character.width =
            widths_.empty() && !isComposite_ ? standardWidth(name_, character.text) / 1000.0 : usualWidth_;
    return character;
}

QString Font::simpleText(unsigned code) {
    if (const auto name = differences_.find(code); name != differences_.end()) {
        // TeX's bitmap fonts, and the dingbats, only number their glyphs.
        QString text = textOfGlyph(name->second);
        if (!text.isNull() || (symbols_ == SymbolFont::None && !isType3_))
            return text;
        if (isType3_)
            return name->second == 'a' + std::to_string(code) ? textInTex(code) : QString();
    }
    if (symbols_ != SymbolFont::None)
        return symbolAt(symbols_, static_cast<int>(code));
    const QByteArray byte(1, static_cast<char>(code));
    if (baseEncoding_ == "MacRomanEncoding")
        return decodeAs("macintosh", byte);
    // Every code that Windows leaves unused is a bullet.
    if (baseEncoding_ == "WinAnsiEncoding" || descriptor_["FontFile2"]) {
        const QString text = decodeAs("windows-1252", byte);
        return code > ' ' && text.front().category() == QChar::Other_Control ? "•" : text;
    }
    return ownTexts().isEmpty() ? decodeAs("Adobe-Standard-Encoding", byte) : ownTexts().value(code);
}

QString Font::compositeText(unsigned code) {
    const std::size_t number = encoding_.number(code).value_or(code);
    if (QString text = collection_ != nullptr && number > 0 ? collection_->text(number) : QString(); !text.isNull())
        return text;
    const bool isMapped = 2 * number + 1 < glyphsOfNumbers_.size();
    return ownTexts().value(isMapped ? codeOf(glyphsOfNumbers_.substr(2 * number, 2)) : number);
}

const QHash<unsigned, QString>& Font::ownTexts() {
    if (!ownTexts_) {
        std::string program;
        for (const char* key : {"FontFile", "FontFile2", "FontFile3"})
            if (descriptor_[key].isStream())
                program = file_.data(descriptor_[key]);
        ownTexts_ = isComposite_ ? textsOfGlyphs(program) : textsOfCodes(program);
    }
    return *ownTexts_;
}

bool Font::isForLargeSigns() const {
    static const QRegularExpression names(R"(CMEX|MathExtension|[tp]xex|MTEX)");
    return name_.contains(names);
}

} // namespace parlor::app::pdf
