#pragma once

#include "app/content/document_writer.h"

#include <QAbstractListModel>
#include <QRectF>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// What QML draws behind a message's text, since a text document has no rounded or single-sided borders, and the
/// places of its tables.
class Backdrops : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("MessageDocument has them")

public:
    enum Kind { CodeCard, QuoteBar, Line, Table };
    Q_ENUM(Kind)

    struct Row {
        Kind kind;
        QRectF area;
        QString language = {};
        int firstBlock = 0;
        /// What a card would need to show its longest line.
        double fullWidth = 0;

        bool overflows() const { return fullWidth > area.width(); }
        bool operator==(const Row&) const = default;
    };

    explicit Backdrops(QList<Kind> kinds) : kinds_(std::move(kinds)) {}

    /// All of a message's, for each model to `show` those of its kinds.
    static QList<Row> measure(const Blocks& blocks, const DocumentWriter& writer);
    void show(QList<Row> rows);
    const QList<Row>& rows() const { return rows_; }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : int(rows_.size()); }
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

private:
    QList<Kind> kinds_;
    QList<Row> rows_;
};

} // namespace parlor::app
