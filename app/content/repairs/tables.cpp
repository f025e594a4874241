#include "app/content/repairs/passes.h"

namespace parlor::app::repairs {
namespace {

/// md4c 0.5 takes no more.
constexpr qsizetype mostColumns = 128;

struct TableLine {
    qsizetype start = 0;
    /// The spaces and quote marks that it starts with, and the rest.
    QString margin = {};
    QString text = {};
    /// Of the bars between cells, in `text`.
    QList<qsizetype> bars = {};

    qsizetype textStart() const { return start + margin.size(); }
    qsizetype cells() const { return bars.size() + 1 - (bars.first() == 0) - (bars.last() == text.size() - 1); }
    bool hasOuterBar() const { return bars.first() == 0 || bars.last() == text.size() - 1; }
    bool isInSameQuote(const TableLine& other) const { return margin.count(u'>') == other.margin.count(u'>'); }
};

QList<TableLine> tableLinesOf(const QString& text) {
    QList<TableLine> lines;
    qsizetype start = 0;
    for (const QString& each : text.split(u'\n')) {
        qsizetype first = 0;
        qsizetype end = each.size();
        while (first < end && QStringView(u" \t>").contains(each[first]))
            ++first;
        while (end > first && QStringView(u" \t").contains(each[end - 1]))
            --end;
        TableLine& line = lines.emplaceBack(TableLine{start, each.left(first), each.mid(first, end - first)});
        start += each.size() + 1;
        for (qsizetype i = 0; i < line.text.size(); i += line.text[i] == u'\\' ? 2 : 1) {
            if (line.text[i] == u'|')
                line.bars << i;
        }
    }
    return lines;
}

/// The dashes under a table's head, which may be few, long, or spaced out.
bool isRule(const TableLine& line) {
    static const QRegularExpression rule(R"(^(?=.*(?:-|\xe2))(?:[-|:+ \t]|\xe2\x80[\x93\x94])++$)");
    return !line.bars.isEmpty() && line.text.contains(rule);
}

/// md4c drops the cells that the rule has no column for, and 0.4 wants three dashes in each.
QByteArray ruleFor(const TableLine& typed, qsizetype columns) {
    const QStringList cells = QString(typed.text).replace(u'+', u'|').split(u'|', Qt::SkipEmptyParts);
    QByteArray rule = "|";
    for (qsizetype i = 0; i < columns; ++i) {
        const QString cell = cells.value(i).trimmed();
        rule += (cell.startsWith(u':') ? ":---" : "---") + QByteArray(cell.endsWith(u':') ? ":|" : "|");
    }
    return rule;
}

qsizetype markerWidth(const TableLine& line) {
    static const QRegularExpression marker(R"(^(?:[-*+]|\d{1,9}[.)]) +)");
    return marker.match(line.text).capturedLength();
}

/// Under a head with outer bars, a line with none is a row only if it has the head's count of cells.
bool isRow(const TableLine& line, const TableLine& head) {
    return !line.bars.isEmpty() && line.isInSameQuote(head) &&
           (line.hasOuterBar() || !head.hasOuterBar() || (line.cells() == head.cells() && markerWidth(line) == 0));
}

/// Whether the head starts with words that lead up to the table, which would push its cells one column along.
bool followsSentence(const TableLine& head, const TableLine& rule) {
    return head.bars.first() > markerWidth(head) && head.bars.size() == rule.bars.size() && rule.bars.first() == 0;
}

/// The table's lines are those from `head` to before `end`.
void mend(const QList<TableLine>& lines, qsizetype head, qsizetype end, Edits& edits) {
    const TableLine above = lines.value(head - 1);
    // A table may start on the line of a bullet.
    const qsizetype marker = markerWidth(lines[head]);
    QByteArray margin = lines[head].margin.toLatin1() + QByteArray(marker, ' ');
    const bool sharesLine = followsSentence(lines[head], lines[head + 1]);
    if (sharesLine) {
        edits.append({lines[head].textStart() + lines[head].bars.first(), 0, '\n' + margin + '\n' + margin});
    } else if (!above.text.isEmpty() && marker == 0) {
        // After the empty line that it needs, a deeper indent would make it code.
        const qsizetype deepest = above.margin.size() + markerWidth(above);
        if (margin.size() > deepest && lines[head].isInSameQuote(above))
            margin = above.margin.toLatin1().leftJustified(deepest);
        edits.append({lines[head].start, lines[head].margin.size(), margin + '\n' + margin});
    }

    qsizetype columns = 1;
    for (qsizetype i = head; i < end; ++i) {
        const TableLine& row = lines[i];
        if (i > head)
            edits.append({row.start, row.margin.size(), margin});
        if (i == head + 1)
            continue;
        columns = std::max(
            columns, row.cells() - (i == head && (sharesLine || (marker > 0 && row.bars.first() == marker)) ? 1 : 0));
        // Else a first cell such as "-" or "1." would start a list.
        if (i > head && row.bars.first() > 0)
            edits.append({row.textStart(), 0, "| "});
        // md4c skips a cell that has nothing in it.
        for (qsizetype bar = 1; bar < row.bars.size(); ++bar) {
            if (row.bars[bar] == row.bars[bar - 1] + 1)
                edits.append({row.textStart() + row.bars[bar], 0, " "});
        }
    }
    const TableLine& rule = lines[head + 1];
    edits.append({rule.textStart(), rule.text.size(), ruleFor(rule, std::min(columns, mostColumns))});
    // A sentence right under the table is not a row of it.
    if (end < lines.size() && !lines[end].text.isEmpty())
        edits.append({lines[end].start, 0, margin + '\n'});
}

} // namespace

Edits mendTables(const QString& text) {
    if (!text.contains(u'|'))
        return {};
    const QList<TableLine> lines = tableLinesOf(text);
    Edits edits;
    for (qsizetype head = 0; head + 1 < lines.size(); ++head) {
        if (lines[head].bars.isEmpty() || !isRule(lines[head + 1]) || !lines[head + 1].isInSameQuote(lines[head]))
            continue;
        qsizetype end = head + 2;
        while (end < lines.size() && isRow(lines[end], lines[head]))
            ++end;
        mend(lines, head, end, edits);
        head = end - 1;
    }
    return edits;
}

} // namespace parlor::app::repairs
