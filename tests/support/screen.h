#pragma once

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSize>
#include <QTemporaryDir>

namespace parlor::test {

/// Has the application that is made next draw off screen, on a screen of that many device pixels. Qt's own is too small
/// for the window's first size.
inline void useScreenOf(QSize size) {
    static const QTemporaryDir folder;
    const QJsonObject screen{{"name", "Screen"}, {"width", size.width()}, {"height", size.height()}};
    QFile file(folder.filePath("screens.json"));
    if (!file.open(QIODevice::WriteOnly))
        qFatal("The screen's description could not be written");
    file.write(QJsonDocument(QJsonObject{{"screens", QJsonArray{screen}}}).toJson());
    // A colon ends the option, so under Wine the screen stays Qt's own.
    const QByteArray path = QFile::encodeName(file.fileName());
    qputenv("QT_QPA_PLATFORM", path.contains(':') ? QByteArray("offscreen") : "offscreen:configfile=" + path);
}

} // namespace parlor::test
