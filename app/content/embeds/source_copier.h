#pragma once

#include <QClipboard>
#include <QQmlParserStatus>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// Copies the selection of its parent, a TextEdit, with the source of each formula and the cells of each table.
/// Qt would give only their placeholders.
class SourceCopier : public QObject, public QQmlParserStatus {
    Q_OBJECT
    Q_INTERFACES(QQmlParserStatus)
    QML_ELEMENT

public:
    using QObject::QObject;

    Q_INVOKABLE void copy() const { copyTo(QClipboard::Clipboard); }

    void classBegin() override {}
    void componentComplete() override { parent()->installEventFilter(this); }
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void copyTo(QClipboard::Mode mode) const;
};

} // namespace parlor::app
