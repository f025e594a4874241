#include "app/content/typed_lines.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

Runs withInlineCode(const QString& line) {
    static const QRegularExpression code(R"((?<!`)(`{1,8}+)(?!`).+?(?<!`)\1(?!`))");
    Runs runs;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : code.globalMatch(line)) {
        if (match.capturedStart() > done)
            runs.append({line.mid(done, match.capturedStart() - done)});
        runs.append({match.captured(), Run::Code});
        done = match.capturedEnd();
    }
    if (done < line.size() || runs.isEmpty())
        runs.append({line.mid(done)});
    return runs;
}

Block proseLine(Runs runs) {
    return {{.opens = false}, std::move(runs)};
}

Block fencedLine(const QString& line) {
    return {{.kind = Shape::TypedCode, .opens = false}, {{line}}};
}

} // namespace

Blocks typedLines(const QString& text) {
    // A longer row of tildes is a rule, or a compiler's underline.
    static const QRegularExpression opening(R"(^(?|\s*(`{3,})[^`]*|(~{3,4})\w*\s*)$)");
    static const QRegularExpression openingAfterWords(R"((?<!`)(`{3,}+)[\w+#-]*\s*$)");
    Blocks lines;
    QString fence;
    for (const QString& line : text.split(u'\n')) {
        if (!fence.isEmpty()) {
            // People also close a fence at the end of their code's last line, or go on writing after it.
            const bool goesOn = line.startsWith(fence + u' ') && line.trimmed() != fence;
            lines << (goesOn ? proseLine(Runs{{fence, Run::Code}} + withInlineCode(line.mid(fence.size())))
                             : fencedLine(line));
            if (goesOn || line.trimmed().endsWith(fence))
                fence.clear();
        } else if (const QRegularExpressionMatch alone = opening.match(line); alone.hasMatch()) {
            fence = alone.captured(1);
            lines << fencedLine(line);
        } else {
            Runs runs = withInlineCode(line);
            if (const QRegularExpressionMatch late = openingAfterWords.match(runs.last().text);
                runs.last().style == 0 && late.hasMatch()) {
                fence = late.captured(1);
                runs.last().text.truncate(late.capturedStart());
                runs.append({late.captured(), Run::Code});
            }
            lines << proseLine(runs);
        }
    }
    return lines;
}

} // namespace parlor::app
