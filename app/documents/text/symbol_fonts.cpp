#include "app/documents/text/symbol_fonts.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

/// Codes 0x20 to 0x7E, and 0xA0 to 0xFE.
constexpr QStringView symbolLow =
    u" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
constexpr QStringView symbolHigh =
    u"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪�⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭";
static_assert(symbolLow.size() == 95 && symbolHigh.size() == 95);

/// Stretches of codes, each with its first.
using Stretches = std::initializer_list<std::pair<int, QStringView>>;

QChar lookUp(Stretches stretches, int code) {
    for (const auto& [first, characters] : stretches)
        if (code >= first && code - first < characters.size())
            return characters[code - first];
    return code == ' ' ? QChar(u' ') : QChar(QChar::ReplacementCharacter);
}

/// Unicode's Dingbats block is this font in its own order, but for the shapes that Unicode had already.
QChar dingbat(int code) {
    const QChar elsewhere = lookUp({{0x25, u"☎"},
                                    {0x2A, u"☛☞"},
                                    {0x48, u"★"},
                                    {0x6C, u"●"},
                                    {0x6E, u"■"},
                                    {0x73, u"▲▼◆"},
                                    {0x77, u"◗"},
                                    {0xA8, u"♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩"},
                                    {0xD5, u"→↔↕"}},
                                   code);
    if (elsewhere != QChar::ReplacementCharacter || code < 0x21 || (code > 0x7E && code < 0xA1) || code > 0xFE)
        return elsewhere;
    return QChar(0x2700 + code - (code < 0x80 ? 0x20 : 0x40));
}

} // namespace

SymbolFont symbolFontNamed(const QString& name) {
    static const QRegularExpression filler(R"([ _-]|^[A-Z]{6}\+|,.*|MT$|Regular$)");
    const QString family = QString(name).remove(filler).toLower();
    if (family == u"symbol" || family == u"standardsymbolsps")
        return SymbolFont::Symbol;
    if (family.endsWith(u"zapfdingbats") || family == u"monotypesorts")
        return SymbolFont::ZapfDingbats;
    if (family == u"wingdings")
        return SymbolFont::Wingdings;
    if (family == u"wingdings2")
        return SymbolFont::Wingdings2;
    return family == u"wingdings3" || family == u"webdings" || family == u"mtextra" ? SymbolFont::Other
                                                                                    : SymbolFont::None;
}

QChar symbolAt(SymbolFont font, int code) {
    switch (font) {
    case SymbolFont::Symbol:
        return lookUp({{0x20, symbolLow}, {0xA0, symbolHigh}}, code);
    case SymbolFont::ZapfDingbats:
        return dingbat(code);
    case SymbolFont::Wingdings:
        return lookUp({{0x21, u"✏✂✁"},
                       {0x28, u"☎✆✉"},
                       {0x36, u"⌛⌨"},
                       {0x3F, u"✍"},
                       {0x41, u"✌"},
                       {0x45, u"☜☞☝☟✋☺"},
                       {0x4C, u"☹"},
                       {0x4E, u"☠⚐"},
                       {0x51, u"✈☼"},
                       {0x54, u"❄"},
                       {0x6C, u"●❍■□□❑❒⬧⧫◆❖⬥☒"},
                       {0x80, u"⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"},
                       {0x9E, u"·•▪○"},
                       {0xA4, u"◉◎"},
                       {0xA7, u"▪☐"},
                       {0xAA, u"✦★"},
                       {0xD8, u"➢"},
                       {0xDF, u"←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕"},
                       {0xFB, u"✗✓☒☑"}},
                      code);
    case SymbolFont::Wingdings2:
        return lookUp(
            {{0x2A, u"☐"}, {0x4F, u"✗✓☒☑☒☒"}, {0x69, u"⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"}, {0x97, u"●●○"}, {0xA2, u"■☐"}}, code);
    default:
        return lookUp({}, code);
    }
}

QString shownIn(SymbolFont font, QString text) {
    for (QChar& character : text) {
        const int code = character.unicode();
        if (font != SymbolFont::None && (code >> 8 == 0xF0 || (code < 0x100 && !character.isSpace())))
            character = symbolAt(font, code & 0xFF);
        else if (code >= 0xE000 && code <= 0xF8FF)
            character = QChar::ReplacementCharacter;
    }
    return text;
}

} // namespace parlor::app
