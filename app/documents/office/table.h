#pragma once

#include <QStringList>

namespace parlor::app {

/// Writes a table row by row, so that every value stays in its column however cells are merged.
class Table {
public:
    void addCell(const QString& text);
    /// The place of a cell that is merged with the one before it.
    void mergeLeft() { addCell("←"); }
    /// Likewise for the one above, whose text it repeats, so that each row can be read alone.
    void mergeUp() { addCell(above_.value(cells_.size())); }
    QString finishRow();
    void dropRow() { cells_.clear(); }

private:
    QStringList above_;
    QStringList cells_;
};

} // namespace parlor::app
