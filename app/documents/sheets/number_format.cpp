#include "app/documents/sheets/number_format.h"

#include <QRegularExpression>

#include <unicode/uloc.h>

#include <array>

namespace parlor::app {
namespace {

/// By Windows' hexadecimal number for it, or by a tag such as "de-DE".
QLocale localeNamed(const QString& name) {
    bool isNumber = false;
    const uint number = name.toUInt(&isNumber, 16);
    std::array<char, ULOC_FULLNAME_CAPACITY> id{};
    UErrorCode status = U_ZERO_ERROR;
    if (isNumber)
        uloc_getLocaleForLCID(number & 0xFFFF, id.data(), id.size() - 1, &status);
    return QLocale(isNumber ? QString::fromLatin1(id.data()) : name);
}

} // namespace

void NumberFormat::Section::add(const QString& piece) {
    if (piece.startsWith(u'"'))
        tokens << FormatToken{{}, piece.mid(1).remove(u'"')};
    else if (piece.startsWith(u'\\'))
        tokens << FormatToken{{}, piece.mid(1)};
    else if (piece.startsWith(u'['))
        addBracketed(piece.mid(1).remove(u']'));
    else if (!piece.startsWith(u'_') && !piece.startsWith(u'*')) // These only pad.
        tokens << FormatToken{piece.toLower(), piece};
}

// Anything else between brackets is a colour or a style of numerals.
void NumberFormat::Section::addBracketed(const QString& inside) {
    static const QRegularExpression condition("^(<>|[<>]=?|=)(.*)");
    static const QRegularExpression elapsed("^(h+|m+|s+)$", QRegularExpression::CaseInsensitiveOption);
    if (inside.startsWith(u'$')) {
        tokens << FormatToken{{}, inside.mid(1).section(u'-', 0, 0)};
        if (inside.contains(u'-'))
            locale = localeNamed(inside.section(u'-', 1));
    } else if (const QRegularExpressionMatch match = condition.match(inside); match.hasMatch()) {
        comparison = match.captured(1);
        bound = match.captured(2).toDouble();
    } else if (inside.contains(elapsed)) {
        tokens << FormatToken{u'[' + inside.toLower(), {}};
    }
}

bool NumberFormat::Section::takes(double value) const {
    return comparison.isEmpty() || comparison.contains(value < bound ? u'<' : value > bound ? u'>' : u'=');
}

NumberFormat::NumberFormat(const QString& code) : sections_(1) {
    static const QRegularExpression piece(
        R"("[^"]*"?|[\\_*].|\[[^\]]*\]?|general|am/pm|a/p|e[+-]|a{3,4}|y+|m+|d+|h+|s+|.)",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::DotMatchesEverythingOption);
    for (const QRegularExpressionMatch& match : piece.globalMatch(code.isEmpty() ? "General" : code)) {
        if (match.capturedView() == u";")
            sections_.emplace_back();
        else
            sections_.back().add(match.captured());
    }

    const FormatTokens last = sections_.back().tokens;
    if (std::ranges::any_of(last, [](const FormatToken& token) { return token.code == u"@"; })) {
        forText_ = last;
        sections_.pop_back();
    }
    // Without conditions, the sections are for positive numbers, negative ones and zero.
    if (sections_.size() > 1 && sections_[0].comparison.isEmpty())
        sections_[0].comparison = sections_.size() == 2 ? ">=" : ">";
    if (sections_.size() > 1 && sections_[1].comparison.isEmpty() &&
        (sections_.size() > 2 || (sections_[0].comparison == u">=" && sections_[0].bound == 0)))
        sections_[1].comparison = "<";
    for (Section& section : sections_)
        if (!showsDate(section.tokens))
            section.digits.emplace(section.tokens);
}

QString NumberFormat::shown(double value, QDate epoch) const {
    const auto section = std::ranges::find_if(sections_, [&](const Section& each) { return each.takes(value); });
    if (section == sections_.end() || !std::isfinite(value))
        return generalNumber(value);
    const std::optional<DigitPattern>& digits = section->digits;
    if (!digits)
        return shownAsDate(section->tokens, value, epoch, section->locale).value_or(generalNumber(value)).trimmed();
    // A section for negative numbers alone has its own way to mark them.
    const bool marksSign = section->bound <= 0 && (section->comparison == u"<" || section->comparison == u"<=");
    const QString text = digits->shown(std::abs(value)).trimmed();
    return value < 0 && !marksSign && text != digits->shown(0).trimmed() ? u'-' + text : text;
}

QString NumberFormat::shown(const QString& text) const {
    QString whole;
    bool isPlaced = false;
    for (const FormatToken& token : forText_)
        whole += token.code != u"@" ? token.shown : std::exchange(isPlaced, true) ? QString() : text;
    return isPlaced && !text.isEmpty() ? whole : text;
}

const NumberFormat& NumberFormats::withCode(const QString& code) {
    const QString key = code.size() > NumberFormat::longestCode ? QString() : code;
    if (!known_.contains(key))
        known_.insert(key, new NumberFormat(key));
    return *known_[key];
}

} // namespace parlor::app
