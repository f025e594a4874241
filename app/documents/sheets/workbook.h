#pragma once

#include <QList>
#include <QString>

#include <bitset>
#include <map>
#include <set>

namespace parlor::app {

class Omissions;

/// Counted from 0. Both ends are in it.
struct CellRange {
    int top = 0;
    int left = 0;
    int bottom = top;
    int right = left;
};

/// Stands for the result of a formula that was never calculated. `formula` has no equals sign, and may be empty.
QString uncalculated(const QString& formula);

/// Gathers the cells of one sheet after another, in any order, and writes each sheet as a table. Only cells that show
/// something are kept, so that empty stretches cost nothing.
class Workbook {
public:
    static constexpr int mostRows = 1 << 24;
    static constexpr int mostColumns = 1 << 14;
    static constexpr qsizetype mostCells = 2'000'000;

    explicit Workbook(Omissions& omissions) : omissions_(omissions) {}

    [[noreturn]] static void refuseForItsCells();

    void setCell(int row, int column, const QString& text);
    /// These follow the cell's text.
    void addComment(int row, int column, const QString& author, const QString& text);
    void link(int row, int column, const QString& target);
    void merge(const CellRange& range);
    void hideRow(int row);
    void hideColumns(int first, int count);
    /// `drawings` is the text of the charts and shapes that lie over it.
    void finishSheet(const QString& name, const QString& drawings);

    const QString& text() const { return text_; }

private:
    struct Row {
        std::map<int, QString> cells;
        QString comments;
    };
    struct Sheet {
        std::map<int, Row> rows;
        QList<CellRange> merged;
        std::set<int> hiddenRows;
        std::bitset<mostColumns> hiddenColumns;
    };

    QString cell(int row, int column) const;
    void count(qsizetype characters);
    /// Each column that shows something, with its place in the table.
    std::map<int, int> shownColumns();
    void fillMerged(const CellRange& range, const std::map<int, int>& columns);
    void writeRows(const std::map<int, int>& columns);

    Omissions& omissions_;
    Sheet sheet_;
    QString text_;
    qsizetype cells_ = 0;
    qsizetype characters_ = 0;
};

} // namespace parlor::app
