#pragma once

#include <QEvent>
#include <QObject>
#include <QQmlParserStatus>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// Keeps the window's shortcuts working while its parent, a read-only TextEdit, has the focus. In Qt 6.4 that claims
/// every key, before any QML handler sees it.
class ShortcutPassage : public QObject, public QQmlParserStatus {
    Q_OBJECT
    Q_INTERFACES(QQmlParserStatus)
    QML_ELEMENT

public:
    using QObject::QObject;

    void classBegin() override {}
    void componentComplete() override { parent()->installEventFilter(this); }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::ShortcutOverride)
            event->ignore();
        return false;
    }
};

} // namespace parlor::app
