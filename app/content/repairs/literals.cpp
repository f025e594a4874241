#include "app/content/repairs/passes.h"

namespace parlor::app::repairs {
namespace {

/// `__word__` is also a way to write bold, which models hardly use. Taking it for a name at least loses nothing.
bool isSpecialName(const QString& name) {
    static const QRegularExpression identifier(R"(^([a-z][a-z0-9_]*|[A-Z][A-Z0-9_]*)$)");
    static const QRegularExpression stressed(
        "^(bold|strong|underlined?|important|note|warning|not|never|always|only|must|very|really|this)$",
        QRegularExpression::CaseInsensitiveOption);
    return name.contains(identifier) && !name.contains(stressed);
}

/// Whether a word's backslashes are its own, as in a path or a pattern, and not escapes.
bool keepsBackslashes(const QString& word) {
    static const QRegularExpression own = spaced(R"(
          \\ (?: [A-Za-z0-9] | \.[A-Za-z] | __[A-Za-z] )
        | (?: (?<![A-Za-z0-9])[A-Za-z]: | %\w+% | ^\W?(?:\.\.?|~) ) \\ (?!_\\_))");
    return word.contains(own);
}

/// Puts an address in angle brackets, without the punctuation after it. md4c would find emphasis in a bare one.
void encloseAddress(const QRegularExpressionMatch& match, Edits& edits) {
    QStringView address = match.capturedView();
    qsizetype unopened = address.count(u')') - address.count(u'(');
    while (QStringView(u".,:;!?'~").contains(address.back()) || (address.back() == u')' && unopened-- > 0))
        address.chop(1);
    edits.append({match.capturedStart(), 0, "<"});
    edits.append({match.capturedStart() + address.size(), 0, ">"});
}

void escapeEach(QStringView characters, const QRegularExpressionMatch& match, Edits& edits) {
    const QStringView text = match.capturedView();
    for (qsizetype i = 0; i < text.size(); ++i) {
        if (characters.contains(text[i]))
            edits.append({match.capturedStart() + i, 0, "\\"});
    }
}

} // namespace

Edits keepLiterals(const QString& text) {
    static const QRegularExpression hazards = spaced(R"(
          (?<! \]\( | [<\[] ) (?<address> https?:// (?: [^\s\x01*<>\[\]|"`\\\xe3\xef] | \xe3(?!\x80) )++ )
        | (?<=\]\() https? (?<colon> : ) // (?: [^\s()]++ | \( [^\s()]*+ \) )++
        | (?: https?:// | \bwww\. ) [^\s*|\]\x80-\xff]+
        | (?<![^\s\x01`|]) (?<backslashed> [^\s\x01`|\\]*+ \\ (?!\|) (?: [^\s\x01`|\\] | \\(?!\|) )*+ )
        | \\.
        | (?<!\w) __ (?<special> [A-Za-z]\w{0,40}? ) __ (?!\w)
        | (?<literal> (?<=/) _++ | (?<=\w\.) _++ (?=\w) | (?<!_) _++ (?=/|\.\w)
                    | (?<!~) ~ (?!~)
                    # An index before a call, which would be a link.
                    | (?<=[\w\]]) \[ (?= [^\[\]\n]{0,40} \]\( (?!https?:|mailto:) )
                    # A note, which would vanish as the definition of a link.
                    | (?<![^\s>]) \[ (?= \^[^\[\]\n]{1,40}\]: | [^\[\]\n]{1,200} \]: \s*+ (?!<?(?:https?|mailto):) )
                    # The start of a list, which for a moment would underline the line above as a heading.
                    | (?<=[\n ]) - (?=[ ]?\z) )
    )");
    static const QRegularExpression restOfFolder(R"(^(?: [\w()-]+){0,2} $)");
    static const QRegularExpression inCode(R"(^[./]_|_(\(|/|\.\w))");
    Edits edits;
    qsizetype pathEnd = -1;
    for (const QRegularExpressionMatch& match : hazards.globalMatch(text)) {
        const qsizetype start = match.capturedStart();
        if (match.hasCaptured(u"address")) {
            encloseAddress(match, edits);
        } else if (match.hasCaptured(u"colon")) {
            // md4c 0.4 also takes a link's address for a bare one, and loses the emphasis up to the next space.
            edits.append({match.capturedStart(u"colon"), 0, "\\"});
        } else if (match.hasCaptured(u"backslashed")) {
            const bool continues = pathEnd > 0 && start - pathEnd < 60 && text[pathEnd - 1].isLetterOrNumber() &&
                                   text.mid(pathEnd, start - pathEnd).contains(restOfFolder);
            if (continues || keepsBackslashes(match.captured())) {
                escapeEach(u"\\_", match, edits);
                pathEnd = match.captured().contains(u":\\") || continues ? match.capturedEnd() : -1;
            }
        } else if (match.hasCaptured(u"special")) {
            if (isSpecialName(match.captured(u"special")) ||
                text.mid(start - 1, match.capturedLength() + 3).contains(inCode))
                escapeEach(u"_", match, edits);
        } else if (match.hasCaptured(u"literal")) {
            escapeEach(u"_~[-", match, edits);
        }
    }
    return edits;
}

} // namespace parlor::app::repairs
