#pragma once

#include "app/message/part.h"

#include <QAbstractListModel>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The parts of one message. A row has a `kind`, which chooses its delegate, and the `content` that the delegate shows.
/// Documents that follow each other share a row, since their chips share lines.
class PartList : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by MessageList")

public:
    /// A row is Settled if a call follows it. TextBefore is that of the rows above.
    enum Role { Kind = Qt::UserRole, Content, Settled, TextBefore };

    using QAbstractListModel::QAbstractListModel;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    /// Signals only the rows that differ, so a growing reply keeps its delegates and leaves most of them alone.
    void show(const Parts& parts);

private:
    QList<Parts> rows_;
};

} // namespace parlor::app
