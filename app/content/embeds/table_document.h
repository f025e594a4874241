#pragma once

#include "app/content/embeds/table_columns.h"
#include "app/content/message_document.h"

#include <QPointer>
#include <QTextTable>

namespace parlor::app {

/// Keeps a TextEdit's document showing one table of a message, with columns that no word is too long for.
class TableDocument : public QObject, public QQmlParserStatus {
    Q_OBJECT
    Q_INTERFACES(QQmlParserStatus)
    QML_ELEMENT

    Q_PROPERTY(QQuickTextDocument* target MEMBER target_ NOTIFY setupChanged)
    Q_PROPERTY(parlor::app::MessageDocument* message MEMBER message_ NOTIFY setupChanged)
    /// Which of the message's blocks the table is.
    Q_PROPERTY(int block MEMBER block_ NOTIFY setupChanged)
    /// The width that the table fills, and goes past if it must.
    Q_PROPERTY(double room MEMBER room_ NOTIFY roomChanged)
    Q_PROPERTY(double width MEMBER width_ NOTIFY widthChanged)
    /// The bottom of each row.
    Q_PROPERTY(QList<double> rowEnds MEMBER rowEnds_ NOTIFY measured)
    /// With the room for a scroll bar, if the table needs one.
    Q_PROPERTY(double height MEMBER height_ NOTIFY measured)
    /// Of the table's placeholder in the message's document.
    Q_PROPERTY(int position MEMBER position_ NOTIFY measured)

public:
    using QObject::QObject;

    void classBegin() override {}
    void componentComplete() override;

signals:
    void setupChanged();
    void roomChanged();
    void widthChanged();
    void measured();
    /// These two come before and after each edit that a selection should outlast.
    void aboutToEdit();
    void edited();

private:
    const Block* wanted() const;
    void takePlace();
    void write(bool afresh);
    void start(const Shape& shape);
    void fitColumns();
    void measure();

    QQuickTextDocument* target_ = nullptr;
    MessageDocument* message_ = nullptr;
    int block_ = 0;
    double room_ = 0;
    double width_ = 0;
    double height_ = 0;
    int position_ = 0;
    QList<double> rowEnds_;

    QPointer<QTextTable> table_;
    Block written_;
    QList<Extent> extents_;
    QTimer soon_;
};

} // namespace parlor::app
