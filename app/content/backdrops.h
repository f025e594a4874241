#pragma once

#include "app/content/document_writer.h"

#include <QAbstractListModel>
#include <QRectF>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// What QML draws behind a message's text, since a text document has no rounded or single-sided borders.
class Backdrops : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("MessageDocument has them")

public:
    enum Kind { CodeCard, QuoteBar, Line, TableHead };
    Q_ENUM(Kind)

    void measure(const Blocks& blocks, const DocumentWriter& writer);

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : int(rows_.size()); }
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

private:
    struct Row {
        Kind kind;
        QRectF area;
        QString language = {};
        int firstBlock = 0;

        bool operator==(const Row&) const = default;
    };

    static void addTable(QList<Row>& rows, const QTextBlock& firstCell, const QRectF& area);
    void show(const QList<Row>& rows);

    QList<Row> rows_;
};

} // namespace parlor::app
