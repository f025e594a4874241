#include "app/content/repairs/passes.h"

namespace parlor::app::repairs {
namespace {

/// Each body stops at the next opening mark of its kind, which keeps the search linear.
const QRegularExpression& candidates() {
    static const QRegularExpression pattern = spaced(R"(
        (?| (?<!\$) (\$\$) (?!\$) ( (?: [^$\\`]++ | \\[^`]? | \$(?!\$) )*+ ) (\$\$(?!\$))?
          | (\\\[) ( (?: [^\\`]++ | \\[^\[\]`] | \\\z )*+ ) (\\\])?
          | (\\\() ( (?: [^\\`]++ | \\[^()`] )++ ) (\\\))
          | (?<!\$) (\$) ( (?: [^\x01\n$\\`]++ | \\. )++ ) (\$) (?![${]) )
        | (?<![^\s>]) \\begin\{
          (?<name> (?:equation|align(?:at|ed)?|gather(?:ed)?|multline|split|(?:eqn)?array|[pbv]?matrix|cases) \*? ) \}
          (?: [^\\`$]++ | \\(?!(?:begin|end)\{\k<name>\}) )*+ (?<end> \\end\{\k<name>\} )?
        | \\boxed (?!\{\}) (?<boxed> \{ (?: [^{}\\\n\x01`$]++ | \\(?!boxed). | (?&boxed) )*+ \} )
        | https?://[^\s*|)\x80-\xff]+
        | \\.
    )");
    return pattern;
}

struct Candidate {
    QString opener;
    QString body;
    bool closed;
    /// What stands beside it on its first and last lines, or as much as matters.
    QString before;
    QString after;
    bool endsText;
};

bool hasNotation(const QString& body) {
    static const QRegularExpression notation(R"([\\^_=])");
    return body.contains(notation);
}

bool hasSentence(QString body) {
    static const QRegularExpression commands(R"(\\(text\w*|mbox|mathrm|operatorname)\s*\{[^{}]*\}|\\[A-Za-z]+)");
    // Three words, not all as short as dx or sin.
    static const QRegularExpression words = spaced(R"(
        \b (?= (?:[A-Za-z]{1,3},?[ ]){0,3} [A-Za-z]{4} ) (?: [A-Za-z]{2,}+ ,? [ ] (?:[aI][ ])? ){2} [A-Za-z]{2}
        | \*\* [A-Za-z]{3})");
    return body.replace(commands, "#").contains(words);
}

/// Whether the marks are the prices in two cells of a table.
bool joinsCells(const QString& body) {
    static const QRegularExpression border =
        spaced(R"(^\s+\|\s | \s\|\s+$ | ^[\s|]*$ | \|[ ]*\n[ >]*\| | ^[^(\[]*[)\]][ ]*\|.*[(\[][^)\]]*$)");
    return body.contains(border);
}

/// Tells a formula from the words between two prices or two variables of a shell.
bool isInDollars(const Candidate& found) {
    static const QRegularExpression wordBefore(R"(\w$)");
    static const QRegularExpression wordAfter(R"(^\w)");
    static const QRegularExpression ordinal(R"(^(th|st|s)\b)");
    static const QRegularExpression partOfWord =
        spaced(R"(^ (?: \d*\\[A-Za-z] | \d*[_^] (?:[{\\]|[\w+-]$|\d+$) | [<>]$ ))");
    static const QRegularExpression amountBefore(R"(\d $)");
    // Not in a script other than Latin and Greek, and with no word but a function's or a figure's name.
    static const QRegularExpression spacedSymbols = spaced(R"(
        ^ [ ] (?! .* (?: [A-Za-z][a-z]{2} (?![a-z]*\() | \b(?:or|to|is|of|in|vs)\b | [\xd0-\xe1\xe3-\xff] ))
        (?= .* [\w\xce\xcf] ) .* [ ] $)");
    static const QRegularExpression variable(R"(^[A-Za-z]{2,}_[A-Za-z]{2}[^\\^=]*$)");
    static const QRegularExpression equationInWords(R"(^[A-Za-z][^*.;:]* = [^*;:]*[\w)}]$)");
    static const QRegularExpression quantity(R"(^\d[\d.]* [A-Za-z]{1,3}(/[a-z]{1,3})?$)");
    static const QRegularExpression prose(R"(^\s|\s$|^\d[^+<>-]*[\s|][A-Za-z]{2}|\*\*|^\d.*[\xd7-\xdb\xe4-\xed].*\d$)");
    const QString& body = found.body;
    if (joinsCells(body) || body.contains(variable) || (hasSentence(body) && !body.contains(equationInWords)))
        return false;
    if (found.before.contains(wordBefore) || (found.after.contains(wordAfter) && !found.after.contains(ordinal)))
        return body.contains(partOfWord) && !body.back().isSpace();
    return hasNotation(body) || !body.contains(prose) || body.contains(quantity) ||
           (body.contains(spacedSymbols) && !found.before.contains(amountBefore));
}

bool isFormula(const Candidate& found) {
    static const QRegularExpression emptyLine(R"(\n[ \t>]*\n)");
    static const QRegularExpression margin(R"(^[ \t>]*$)");
    static const QRegularExpression lineEnd(R"(^[ \t]*(\n|$))");
    static const QRegularExpression paragraph(R"(\n[ \t>]*(#|\*\*|\d+\. |[\x80-\xff]{9}))");
    static const QRegularExpression citation(R"(^(\d[\d, -]*|[A-Za-z][A-Za-z ]+|\W*)$)");
    static const QRegularExpression operation(R"(^(?!.*[A-Za-z]{3}).*[\w)] ?[+<>] ?[\w(])");
    const QString& body = found.body;
    if (found.opener == u"$")
        return isInDollars(found);
    const bool isBare = found.opener.isEmpty();
    const bool startsLine = found.before.contains(margin);
    const bool standsAlone = startsLine && (isBare || body.contains(lineEnd)) && found.opener != u"\\(";
    if (body.contains(u"~~~") || (isBare && !startsLine))
        return false;
    if (body.contains(emptyLine) && (!standsAlone || hasSentence(body) || body.contains(paragraph)))
        return false;
    if (!found.closed)
        return found.endsText && startsLine && (standsAlone || hasNotation(body));
    if (found.opener == u"$$")
        return standsAlone || (!joinsCells(body) && (hasNotation(body) || !hasSentence(body)));
    // Brackets may have been only escaped.
    return found.opener != u"\\[" || hasNotation(body) || body.startsWith(u' ') || standsAlone ||
           body.contains(operation) ||
           (!body.contains(citation) && !hasSentence(body) && startsLine && found.after.contains(lineEnd));
}

/// Without the quote marks and indents of its further lines.
QString textOf(const QByteArray& bytes, qsizetype quotes) {
    QStringList lines = QString::fromUtf8(bytes).split(u'\n');
    for (qsizetype i = 1; i < lines.size(); ++i) {
        lines[i] = lines[i].trimmed();
        for (qsizetype quote = 0; quote < quotes && lines[i].startsWith(u'>'); ++quote)
            lines[i] = lines[i].mid(1).trimmed();
    }
    return lines.join(u'\n');
}

} // namespace

Edits takeFormulas(const QString& text, const QByteArray& source, QList<Formula>& formulas) {
    constexpr qsizetype context = 40;
    constexpr qsizetype longest = 20'000;
    const auto matchFrom = [&](qsizetype from) {
        return candidates().match(text, from, QRegularExpression::NormalMatch,
                                  QRegularExpression::DontCheckSubjectStringMatchOption);
    };
    Edits edits;
    qsizetype from = 0;
    for (auto match = matchFrom(0); match.hasMatch(); match = matchFrom(from)) {
        const qsizetype start = match.capturedStart();
        from = match.capturedEnd();
        if (match.lastCapturedIndex() == 0)
            continue;
        // Models that were trained to box their answer often give it no other marks.
        const bool isBoxed = match.hasCaptured(u"boxed");
        const int body = isBoxed || match.hasCaptured(u"name") ? 0 : 2;
        const QString nearby = text.mid(start - context, context);
        const Candidate found{.opener = match.captured(1),
                              .body = match.captured(body),
                              .closed = isBoxed || match.hasCaptured(3) || match.hasCaptured(u"end"),
                              .before = nearby.mid(nearby.lastIndexOf(u'\n') + 1),
                              .after = text.mid(from, context),
                              .endsText = from == text.size()};
        if (found.body.size() > longest || !(isBoxed || isFormula(found))) {
            from = start + std::max<qsizetype>(found.opener.size(), 1);
            continue;
        }
        const qsizetype quotes = found.before.trimmed().startsWith(u'>') ? found.before.count(u'>') : 0;
        const auto captured = [&](int group) {
            return textOf(source.mid(match.capturedStart(group), match.capturedLength(group)), quotes).trimmed();
        };
        edits.append(
            {start, from - start, (Shielded::mark + QString::number(formulas.size()) + Shielded::mark).toUtf8()});
        formulas.append({.typed = captured(0),
                         .latex = found.closed ? captured(body) : QString(),
                         .displayed = !isBoxed && found.opener != u"$" && found.opener != u"\\("});
    }
    return edits;
}

} // namespace parlor::app::repairs
