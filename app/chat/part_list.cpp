#include "app/chat/part_list.h"

#include <numeric>

namespace parlor::app {
namespace {

std::size_t kindOfRow(const Parts& row) {
    return row.first().index();
}

QList<Parts> rowsOf(const Parts& parts) {
    QList<Parts> rows;
    for (const Part& part : parts) {
        if (rows.isEmpty() || !std::holds_alternative<Attachment>(part) || kindOfRow(rows.last()) != part.index())
            rows.emplace_back();
        rows.last() << part;
    }
    return rows;
}

QVariant contentOfRow(const Parts& row) {
    return std::visit(Cases{[](const TextPart& text) { return QVariant(text.text); },
                            [](const ThinkingPart& thinking) { return QVariant(thinking.text); },
                            [&](const Attachment&) { return QVariant(toVariants(attachmentsIn(row))); },
                            [](const ToolUse& call) { return QVariant::fromValue(call); }},
                      row.first());
}

} // namespace

int PartList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QVariant PartList::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    switch (role) {
    case Kind:
        // Documents and pictures share a row.
        return kindNameOf(rows_[index.row()].first()).replace("picture", "document");
    case Content:
        return contentOfRow(rows_[index.row()]);
    case Settled:
        return std::ranges::any_of(rows_.sliced(index.row()), [](const Parts& row) { return !callsIn(row).isEmpty(); });
    case TextBefore:
        return textIn(std::accumulate(rows_.begin(), rows_.begin() + index.row(), Parts()));
    default:
        return {};
    }
}

QHash<int, QByteArray> PartList::roleNames() const {
    return {{Kind, "kind"}, {Content, "content"}, {Settled, "settled"}, {TextBefore, "textBefore"}};
}

void PartList::show(const Parts& parts) {
    const QList<Parts> rows = rowsOf(parts);
    const auto kept = static_cast<int>(std::ranges::mismatch(rows, rows_, {}, kindOfRow, kindOfRow).in1 - rows.begin());
    if (kept < rowCount()) {
        beginRemoveRows({}, kept, rowCount() - 1);
        rows_.resize(kept);
        endRemoveRows();
    }
    for (int row = 0; row < kept; ++row)
        if (std::exchange(rows_[row], rows[row]) != rows[row])
            emit dataChanged(index(row), index(row), {Content});
    if (kept < rows.size()) {
        beginInsertRows({}, kept, static_cast<int>(rows.size()) - 1);
        rows_ = rows;
        endInsertRows();
        if (kept > 0 && !callsIn(rows_.constLast()).isEmpty())
            emit dataChanged(index(0), index(kept - 1), {Settled});
    }
}

} // namespace parlor::app
