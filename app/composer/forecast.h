#pragma once

#include "app/inference/requests.h"

#include <QCoro/QCoroTask>
#include <QTimer>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;
class EngineThread;
class ModelController;
class Settings;

/// Hands the chat in view and its unsent message to the engine to be read ahead, and says what Send will cost.
class Forecast : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    /// Such as "1,204 tokens · about 9 s to the first word". Empty while the composer is.
    Q_PROPERTY(QString text READ text NOTIFY changed)

public:
    Forecast(Chat& chat, EngineThread& engine, ModelController& models, Settings& settings);

    QString text() const;

signals:
    void changed();

private:
    void updateSoon();
    QCoro::Task<> update();
    void clear();
    void readOpenedChat();
    bool hasMessage() const;

    Chat& chat_;
    EngineThread& engine_;
    ModelController& models_;
    QTimer pause_;
    bool counting_ = false;
    bool handedOver_ = false;
    bool isJustOpened_ = false; ///< The chat has yet to be offered to the engine.
    bool isBrowsing_ = false;   ///< Another branch may have come into view since the message last changed.

    int tokens_ = 0;
    bool estimated_ = false;
    bool fits_ = true;
    double seconds_ = 0; ///< 0 while it is unknown.
};

/// Such as "about 4 min".
QString describeWait(double seconds);

} // namespace parlor::app
