#include "app/documents/office/table.h"

#include "app/documents/refusal.h"
#include "app/documents/text/markup.h"

namespace parlor::app {

void Table::addCell(const QString& text) {
    cells_ << text;
    checkLength(cells_.size());
}

QString Table::finishRow() {
    above_ = std::exchange(cells_, {});
    return tableRow(above_);
}

} // namespace parlor::app
