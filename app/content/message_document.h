#pragma once

#include <QPointer>
#include <QQuickTextDocument>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// Keeps a TextEdit's document showing a message, literally. What a reply adds is appended, so that only its last
/// paragraph is laid out again and a selection survives.
class MessageDocument : public QObject {
    Q_OBJECT
    QML_ELEMENT

    Q_PROPERTY(QQuickTextDocument* target READ target WRITE setTarget NOTIFY targetChanged)
    Q_PROPERTY(QString source READ source WRITE setSource NOTIFY sourceChanged)

public:
    using QObject::QObject;

    QQuickTextDocument* target() const { return target_; }
    void setTarget(QQuickTextDocument* target);
    QString source() const { return source_; }
    void setSource(const QString& source);

signals:
    void targetChanged();
    void sourceChanged();
    /// Around each addition, which would otherwise stretch a selection that touches the end.
    void aboutToGrow();
    void grown();

private:
    void rewrite();
    void append(const QString& text);

    QPointer<QQuickTextDocument> target_;
    QString source_;
};

} // namespace parlor::app
