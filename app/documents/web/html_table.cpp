#include "app/documents/web/html_table.h"

#include "app/documents/office/office_file.h"
#include "app/documents/office/table.h"
#include "app/documents/text/markup.h"

namespace parlor::app {
namespace {

bool isCell(const XmlNode& node) {
    return node.name == u"td" || node.name == u"th";
}

struct RowWriter {
    const std::function<bool(const XmlNode&)>& isShown;
    const std::function<QString(const XmlNode&)>& cellText;
    Table table = {};
    QList<int> rowsLeft = {}; ///< For each column, how many more rows a cell from above takes.
    QString lines = {};

    void addGroup(const XmlNode& group) {
        if (std::ranges::any_of(group.children, isCell))
            addRow(group);
        for (const XmlNode& each : group.children) {
            if (isCell(each) || !isShown(each))
                continue;
            if (each.name == u"tr" || each.descendant(u"tr"))
                addGroup(each);
            else
                addLine(lines, cellText(each));
        }
        if (group.name != u"tr")
            rowsLeft.clear();
    }

    void addRow(const XmlNode& row) {
        // These are the limits of HTML itself.
        constexpr int mostColumnsSpanned = 1000;
        constexpr int mostRowsSpanned = 65534;
        qsizetype column = 0;
        const auto passMerged = [&] {
            for (; rowsLeft.value(column) > 0; --rowsLeft[column++])
                table.mergeUp();
        };
        for (const XmlNode& cell : row.children) {
            if (!isCell(cell) || !isShown(cell))
                continue;
            passMerged();
            const QString rows = cell.attribute(u"rowspan");
            const int columns = std::clamp(cell.attribute(u"colspan").toInt(), 1, mostColumnsSpanned);
            rowsLeft.resize(std::max(rowsLeft.size(), column + columns));
            table.addCell(cellText(cell));
            for (int i = 0; i < columns; ++i) {
                rowsLeft[column++] = rows == u"0" ? mostRowsSpanned : std::clamp(rows.toInt(), 1, mostRowsSpanned) - 1;
                if (i > 0)
                    table.mergeLeft();
            }
        }
        while (!rowsLeft.isEmpty() && rowsLeft.last() == 0)
            rowsLeft.removeLast();
        for (passMerged(); column < rowsLeft.size(); passMerged()) {
            table.addCell({});
            ++column;
        }
        if (column > 0)
            addLine(lines, table.finishRow());
    }
};

} // namespace

bool isDataTable(const XmlNode& table) {
    return table.attribute(u"role") != u"presentation" && !table.descendant(u"table") &&
           table.descendants(u"td").size() + table.descendants(u"th").size() > 1;
}

QString htmlTableRows(const XmlNode& table, const std::function<bool(const XmlNode&)>& isShown,
                      const std::function<QString(const XmlNode&)>& cellText) {
    RowWriter writer{isShown, cellText};
    writer.addGroup(table);
    return writer.lines;
}

} // namespace parlor::app
