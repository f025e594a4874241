#pragma once

#include <QClipboard>
#include <QGuiApplication>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Clipboard : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON

public:
    Q_INVOKABLE static void copy(const QString& text) { QGuiApplication::clipboard()->setText(text); }
};

} // namespace parlor::app
