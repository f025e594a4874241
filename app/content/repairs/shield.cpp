#include "app/content/repairs/shield.h"

#include "app/content/repairs/passes.h"

#include <functional>
#include <md4c.h>

namespace parlor::app {
namespace {

/// With \x01 for each byte of code.
QByteArray withoutCode(const QByteArray& markdown, unsigned parserFlags) {
    struct Masking {
        const QByteArray& source;
        QByteArray masked;
        /// Of the code since the last span began.
        qsizetype start = -1;
        qsizetype end = -1;
    } masking{markdown, markdown};

    const auto ignore = [](auto, void*, void*) { return 0; };
    const auto enterSpan = [](MD_SPANTYPE, void*, void* data) {
        static_cast<Masking*>(data)->start = -1;
        return 0;
    };
    // Two stray backticks in different rows of a table are not code.
    const auto leaveSpan = [](MD_SPANTYPE type, void*, void* data) {
        static const QRegularExpression nextRow(R"(\n[ \t>]*\|)");
        auto& [source, masked, start, end] = *static_cast<Masking*>(data);
        if (type == MD_SPAN_CODE && start >= 0 && QString::fromLatin1(source.mid(start, end - start)).contains(nextRow))
            std::copy(source.begin() + start, source.begin() + end, masked.begin() + start);
        return 0;
    };
    const auto mask = [](MD_TEXTTYPE type, const char* text, MD_SIZE size, void* data) {
        auto& [source, masked, start, end] = *static_cast<Masking*>(data);
        // The line ends and indents of code point into the parser's own memory.
        if (type == MD_TEXT_CODE && !std::less()(text, source.begin()) && std::less()(text, source.end())) {
            const qsizetype at = text - source.begin();
            std::fill_n(masked.begin() + at, size, '\x01');
            start = start < 0 ? at : start;
            end = at + size;
        }
        return 0;
    };
    const MD_PARSER parser{0, parserFlags, ignore, ignore, enterSpan, leaveSpan, mask, nullptr, nullptr};
    md_parse(markdown.constData(), markdown.size(), &parser, &masking);
    return masking.masked;
}

QByteArray edited(const QByteArray& text, repairs::Edits edits) {
    std::ranges::stable_sort(edits, {}, &repairs::Edit::at);
    QByteArray result;
    qsizetype copied = 0;
    for (const auto& [at, length, replacement] : std::as_const(edits)) {
        result.append(text.constData() + copied, at - copied).append(replacement);
        copied = at + length;
    }
    return result + text.mid(copied);
}

} // namespace

Shielded shield(const QString& markdown, unsigned parserFlags) {
    Shielded result{markdown.toUtf8(), {}};
    bool undecided = false;
    result.markdown = edited(result.markdown, repairs::mendFences(QString::fromLatin1(result.markdown), undecided));
    // Without tables, in which md4c would drop the cells that the rule has no column for.
    QByteArray masked = withoutCode(result.markdown, parserFlags & ~unsigned(MD_FLAG_TABLES));
    const auto apply = [&](const repairs::Edits& edits) {
        result.markdown = edited(result.markdown, edits);
        masked = edited(masked, edits);
    };
    apply(repairs::takeFormulas(QString::fromLatin1(masked), result.markdown, result.formulas));
    for (const auto pass : {repairs::keepLiterals, repairs::mendEmphasis, repairs::mendTables})
        apply(pass(QString::fromLatin1(masked)));
    return result;
}

bool awaitsFence(const QString& markdown) {
    bool undecided = false;
    repairs::mendFences(QString::fromLatin1(markdown.toUtf8()), undecided);
    return undecided;
}

} // namespace parlor::app
