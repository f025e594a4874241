#include "app/content/repairs/passes.h"

namespace parlor::app::repairs {
namespace {

constexpr qsizetype context = 8;

/// A run of asterisks or tildes, with a little of the text on each side. The text's ends count as a line's.
struct Marks {
    qsizetype at;
    QString run;
    QString before;
    QString after;

    QChar previous() const { return before.back(); }
    QChar next() const { return after.front(); }
};

bool isSpace(QChar byte) {
    return byte == u' ' || byte == u'\t' || byte == u'\n';
}

bool isForeign(QChar byte) {
    return byte.unicode() > 0x7F;
}

/// The marks of emphasis do not count, since a filler beside them would break their own pair.
bool mayBePunctuation(QChar byte) {
    return isForeign(byte) || !(byte.isLetterOrNumber() || isSpace(byte) || QStringView(u"_*~").contains(byte));
}

/// Whether asterisks multiply, raise to a power, match file names or end a comment.
bool isLiteral(const Marks& marks, bool mayClose) {
    // Greek letters start with the bytes CE and CF.
    static const QRegularExpression product =
        spaced(R"((?: [A-Za-z0-9)\]] | [\xce\xcf]. ) \x02\* [A-Za-z0-9(\xce\xcf] | \d \x02\* -\d)");
    static const QRegularExpression others = spaced(R"(
          (?: [0-9)\]] | \b[a-z] ) \x02\*\* (?: [0-9(] | -[0-9] | [a-z]\b )
        | [(.,/\\=\]] \x02\* [),./\\?$] | [ ] \x02\* [,;)] | (["']) \x02\* \1
        | \x02\* (?: \.\w | /[\s\d,.;)] ) | / \x02\*\* / | \x02\*\* /\*
        | \x02\*\*? (?:kw)?args (?![\w*]))");
    const QString around = marks.before + u'\x02' + marks.run + marks.after;
    return around.contains(product) || (!mayClose && around.contains(others));
}

/// Markdown ignores emphasis that has punctuation just inside its marks and a letter just outside, which is common in
/// scripts without spaces. An invisible filler inside the marks makes it count.
void pair(const Marks& opener, const Marks& closer, Edits& edits) {
    if (opener.run == u"*" && !isForeign(opener.previous()) && !isForeign(closer.next()))
        return;
    const QByteArray filler = QString(Shielded::filler).toUtf8();
    if (mayBePunctuation(opener.next()) && !isSpace(opener.previous()))
        edits.append({opener.at + opener.run.size(), 0, filler});
    if (isSpace(closer.previous()) || (mayBePunctuation(closer.previous()) && !isSpace(closer.next())))
        edits.append({closer.at, 0, filler});
}

bool closes(const Marks& marks) {
    if (!isSpace(marks.previous()))
        return !QStringView(u"([").contains(marks.previous());
    // As in "**Note: **".
    const QChar last = marks.before[context - 2];
    return marks.run.size() > 1 &&
           (last == u':' || marks.next() == u'\n' || (isForeign(last) && isSpace(marks.next())));
}

} // namespace

Edits mendEmphasis(const QString& text) {
    static const QRegularExpression token(R"(\\.|https?://[^\s*>]+|(\n)|(\*+|~~+))");
    const QString padded = QString(context, u'\n') + text + QString(context, u'\n');
    Edits edits;
    QList<Marks> open;
    for (const QRegularExpressionMatch& match : token.globalMatch(text)) {
        if (match.hasCaptured(1))
            open.clear();
        if (!match.hasCaptured(2) || match.capturedLength() > 3)
            continue;
        const Marks marks{match.capturedStart(), match.captured(), padded.mid(match.capturedStart(), context),
                          padded.mid(match.capturedEnd() + context, context)};
        const bool mayClose = !open.isEmpty() && open.last().run == marks.run && closes(marks);
        if (isLiteral(marks, mayClose)) {
            for (qsizetype i = 0; i < marks.run.size(); ++i)
                edits.append({marks.at + i, 0, "\\"});
        } else if (mayClose) {
            pair(open.takeLast(), marks, edits);
        } else if (!open.isEmpty() && closes(marks) && (marks.run == u"***" || open.last().run == u"***")) {
            // Bold and italic that share one end are left to the parser.
            open.clear();
        } else if (!isSpace(marks.next()) && !QStringView(u",;)").contains(marks.next())) {
            open << marks;
        }
    }
    return edits;
}

} // namespace parlor::app::repairs
