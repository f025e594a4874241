#pragma once

#include "app/composer/file_readings.h"

#include <QUrl>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;
class ModelController;

/// The files of the unsent message of the chat in view: reads them, and counts their tokens.
class UnsentFiles : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Outbox")

    /// Each is an Attachment.
    Q_PROPERTY(QVariantList attachments READ attachments NOTIFY attachmentsChanged)
    /// The names of the files that are being read.
    Q_PROPERTY(QStringList reading READ reading NOTIFY readingChanged)
    /// Why the loaded model cannot see the pictures among them; empty if it can, or there are none.
    Q_PROPERTY(QString blindness READ blindness NOTIFY blindnessChanged)

public:
    UnsentFiles(Chat& chat, ModelController& models);

    /// Takes a file or a folder, and returns at once. A refusal becomes the chat's problem.
    Q_INVOKABLE void attach(const QUrl& location);
    Q_INVOKABLE void attachFile(const QString& path) { attach(QUrl::fromLocalFile(path)); }
    /// Takes the clipboard's files or its picture. Returns false if there is just text to paste.
    Q_INVOKABLE bool paste();
    Q_INVOKABLE void remove(int index);
    Q_INVOKABLE void removePictures();
    Q_INVOKABLE void cancelReading(int index);
    /// Returns what is wrong with the choice, if anything.
    Q_INVOKABLE QString choosePages(int index, const QString& choice);
    Q_INVOKABLE void chooseDetail(int index, int detail);
    /// The `detail`, `name` and `isChosen` of each choice that makes a difference to this picture.
    Q_INVOKABLE QVariantList detailsOf(const QVariant& attachment) const;
    /// Its summary, with the time that a picture takes.
    Q_INVOKABLE QString summaryOf(const QVariant& attachment) const;

    QVariantList attachments() const;
    QStringList reading() const;
    QString blindness() const;
    bool isReading() const { return !reading().isEmpty(); }
    bool isCounting() const { return isCounting_; }

signals:
    void attachmentsChanged();
    void readingChanged();
    void blindnessChanged();
    /// The message is no longer the one that the user last asked to send.
    void edited();

private:
    void startReading(const QString& name, std::function<Attachments(const std::stop_token&)> read);
    void attachFinished();
    QCoro::Task<> recount();
    void refuse(const QString& name, const QString& reason);

    Chat& chat_;
    ModelController& models_;
    FileReadings readings_;
    bool isCounting_ = false;
    bool isCountStale_ = false;
};

} // namespace parlor::app
