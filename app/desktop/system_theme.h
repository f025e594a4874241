#pragma once

#include "app/desktop/session.h"

#include <QGuiApplication>
#include <QPalette>
#include <QtQmlIntegration/qqmlintegration.h>

#include <optional>

namespace parlor::app {

/// Whether the desktop is dark, by its own word or else by the palette.
class SystemTheme : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(bool dark READ isDark NOTIFY darkChanged)

public:
    SystemTheme() { followColorScheme(*this); }

    bool isDark() const {
        const QPalette palette = QGuiApplication::palette();
        return wishesDark_.value_or(palette.window().color().lightness() < palette.windowText().color().lightness());
    }

    void takeWish(std::optional<bool> dark) {
        wishesDark_ = dark;
        emit darkChanged();
    }

signals:
    void darkChanged();

private:
    std::optional<bool> wishesDark_;
};

} // namespace parlor::app
