#pragma once

#include <QHash>
#include <QJsonObject>

namespace parlor::app {

class HistoryReading;
struct ForeignChat;
struct ForeignNode;

/// Reads the items of ChatGPT's conversations.json, and the files beside it that they refer to.
class ChatGptReader {
public:
    explicit ChatGptReader(HistoryReading& reading) : reading_(reading) {}

    void readChat(const QJsonObject& json);

private:
    void readMessage(const QJsonObject& message, ForeignNode& node, ForeignChat& foreign);
    void readReply(const QJsonObject& message, ForeignNode& node, const QString& title);
    void readToolResult(const QJsonObject& message, ForeignNode& node);
    /// Returns its text, and gives the node its files.
    QString readParts(const QJsonObject& message, ForeignNode& node);
    /// Empty if the export has no file with that id.
    QString fileWith(const QString& id);

    HistoryReading& reading_;
    bool hasListedFiles_ = false;
    QHash<QString, QString> files_; ///< Their paths, by their ids.
};

} // namespace parlor::app
