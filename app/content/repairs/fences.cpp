#include "app/content/repairs/passes.h"

namespace parlor::app::repairs {
namespace {

struct FenceLine {
    qsizetype start = 0;
    QString text = {};
    /// The width of the spaces, quote marks and list marker that it starts with.
    qsizetype indent = 0;
    /// The backticks or tildes of a fence, where they start, and the language after them.
    QString fence = {};
    qsizetype fenceAt = 0;
    QString language = {};

    bool isBlank() const { return indent == text.size(); }
    bool followsText() const { return fenceAt > indent; }
    qsizetype quotes() const { return text.left(indent).count(u'>'); }
};

QList<FenceLine> fenceLinesOf(const QString& text) {
    static const QRegularExpression margin = spaced(R"(^ [ \t>]* (?: (?:[-*+]|\d{1,9}[.)]) [ ]+ (?=```|~~~) )?)");
    static const QRegularExpression fence = spaced(R"(
        \G (?| (`{3,}+) [ \t]*+ ([^`\s]*+) [^`]*$
             | (~{3,}+) [ \t]*+ (\S*)
             | [^`]++ (`{3,}+) ([A-Za-z][\w+\#-]*+|) [ ]*$ ))");
    QList<FenceLine> lines;
    qsizetype start = 0;
    for (const QString& each : text.split(u'\n')) {
        FenceLine& line = lines.emplaceBack(FenceLine{start, each, margin.match(each).capturedLength()});
        start += each.size() + 1;
        if (const auto match = fence.match(each, line.indent); match.hasMatch()) {
            line.fence = match.captured(1);
            line.fenceAt = match.capturedStart(1);
            line.language = match.captured(2).toLower();
        }
    }
    return lines;
}

/// Reads one piece of code, from its opening line.
class Piece {
public:
    Piece(const QList<FenceLine>& lines, qsizetype first, bool& undecided)
        : lines_(lines), first_(first), opener_(lines[first]), undecided_(undecided) {}

    /// Returns the line after it.
    qsizetype mend(Edits& edits) {
        const qsizetype last = findEnd();
        const bool closed = last < lines_.size() && lines_[last].quotes() >= opener_.quotes();
        const QByteArray longer(std::max<qsizetype>(longestInner_ + 1 - opener_.fence.size(), 0),
                                opener_.fence[0].toLatin1());
        QByteArray margin = opener_.text.left(opener_.indent).toLatin1();
        std::ranges::replace_if(margin, [](char each) { return each != '>' && each != '\t'; }, ' ');
        edits.append({opener_.start + opener_.fenceAt, 0, (opener_.followsText() ? '\n' + margin : "") + longer});

        const bool isFlush = leavesItsItem(last);
        for (qsizetype i = first_ + 1; isFlush && i < last; ++i)
            edits.append({lines_[i].start, 0, margin});
        if (!closed)
            return last;
        const FenceLine& closer = lines_[last];
        if (closer.followsText())
            edits.append({closer.start + closer.fenceAt, 0, '\n' + margin + longer});
        else
            edits.append({closer.start, closer.fenceAt, margin + longer});
        return last + 1;
    }

private:
    /// Whether md4c could take the line for the end of this code, but for its language or the text before it.
    bool isFence(qsizetype i) const {
        const FenceLine& line = lines_[i];
        if (!line.fence.startsWith(opener_.fence))
            return false;
        if (line.followsText())
            return line.language.isEmpty() && line.text[line.fenceAt - 1] != u' ';
        return line.indent < opener_.indent + 4 && line.quotes() == opener_.quotes() &&
               line.text.left(line.indent).remove(u'>').trimmed().isEmpty();
    }

    qsizetype nextFence(qsizetype i) const {
        constexpr qsizetype reach = 300;
        const qsizetype end = std::min(i + reach, lines_.size());
        while (++i < end) {
            if (isFence(i) && !lines_[i].followsText())
                return i;
        }
        undecided_ = undecided_ || end == lines_.size();
        return lines_.size();
    }

    bool looksLikeEnd(qsizetype i) const {
        return i < lines_.size() && lines_[i].language.isEmpty() &&
               (i + 1 == lines_.size() || lines_[i + 1].isBlank() || isFence(i + 1) || isFence(i - 1));
    }

    bool looksLikeStart(qsizetype i) const {
        const FenceLine& above = lines_[i - 1];
        return !looksLikeEnd(i) &&
               (above.isBlank() || above.text.endsWith(u':') || above.text.mid(above.indent).startsWith(u'#'));
    }

    /// Whether a closing fence for this code comes after line `i`, skipping a few inner pieces of code. With `orLone`,
    /// the text's last fence counts even if it does not look like an end.
    bool endsAfter(qsizetype i, bool orLone) const {
        for (int pieces = 0; pieces < 8 && i < lines_.size(); ++pieces) {
            i = nextFence(i);
            if (i == lines_.size() || lines_[i].language.isEmpty())
                return looksLikeEnd(i) || (orLone && i < lines_.size() && nextFence(i) == lines_.size());
            i = nextFence(i);
        }
        return false;
    }

    /// Markdown is expected to hold code. In another language, an inner fence may be the start of the next piece.
    qsizetype findEnd() {
        const bool isMarkdown = QStringList{"markdown", "md", "mdx", "gfm", "rmd"}.contains(opener_.language);
        int depth = 0;
        qsizetype i = first_ + 1;
        for (; i < lines_.size() && lines_[i].quotes() >= opener_.quotes(); ++i) {
            const FenceLine& line = lines_[i];
            if (!isFence(i))
                continue;
            if (line.followsText()) {
                if (depth == 0 && !isMarkdown && !endsAfter(i, false))
                    break;
                continue;
            }
            if (!line.language.isEmpty())
                depth += isMarkdown || endsAfter(nextFence(i), true) ? 1 : 0;
            else if (depth > 0)
                --depth;
            else if (isMarkdown && looksLikeStart(i) && looksLikeEnd(nextFence(i)))
                ++depth;
            else
                break;
            longestInner_ = std::max(longestInner_, line.fence.size());
        }
        undecided_ = undecided_ || i == lines_.size();
        return i;
    }

    /// Whether the fence is indented under a list item and its code is not.
    bool leavesItsItem(qsizetype last) const {
        for (qsizetype i = first_ + 1; i < last && !opener_.language.isEmpty() && opener_.quotes() == 0; ++i) {
            if (!lines_[i].isBlank())
                return lines_[i].indent < opener_.indent && !lines_[i].text.startsWith(u'\t');
        }
        return false;
    }

    const QList<FenceLine>& lines_;
    qsizetype first_;
    const FenceLine& opener_;
    bool& undecided_;
    qsizetype longestInner_ = 0;
};

} // namespace

Edits mendFences(const QString& text, bool& undecided) {
    if (!text.contains(u"```") && !text.contains(u"~~~"))
        return {};
    const QList<FenceLine> lines = fenceLinesOf(text);
    Edits edits;
    for (qsizetype i = 0; i < lines.size();) {
        const FenceLine& line = lines[i];
        const bool opens =
            !line.fence.isEmpty() && (!line.followsText() || (!line.language.isEmpty() && i + 1 < lines.size()));
        i = opens ? Piece(lines, i, undecided).mend(edits) : i + 1;
    }
    return edits;
}

} // namespace parlor::app::repairs
