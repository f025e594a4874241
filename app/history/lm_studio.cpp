#include "app/history/lm_studio.h"

#include "app/history/foreign_chat.h"
#include "app/history/history_reading.h"
#include "app/history/json_reading.h"
#include "app/storage/json_text.h"
#include "engine/base/fail.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace parlor::app {
namespace {

class LmStudioChat {
public:
    LmStudioChat(QString file, HistoryReading& reading) : file_(std::move(file)), reading_(reading) {}

    void read(const QJsonObject& json);

private:
    void readSettings(const QJsonObject& json);
    ForeignNode nodeOf(const QJsonValue& version);
    void readStep(const QJsonValue& step, ForeignNode& node);
    Attachments attach(const QString& identifier);
    ProjectId project();

    QString file_;
    HistoryReading& reading_;
    ForeignChat foreign_{"lmstudio", {}};
};

void LmStudioChat::read(const QJsonObject& json) {
    if (!json["messages"].isArray())
        fail("It has no list of messages.");
    Conversation& chat = foreign_.chat;
    chat.title = json["name"].toString(json["title"].toString());
    chat.created = timeIn(json["createdAt"]);
    chat.updated = std::max(timeIn(json["userLastMessagedAt"]), timeIn(json["assistantLastMessagedAt"]));
    chat.pinned = json["pinned"].toBool();
    chat.unsent.setText(json["clientInput"].toString());
    // It has no id, but its file is named after the millisecond when it was made.
    const qint64 named = file_.section(u'/', -1).remove(lmStudioEnding).toLongLong();
    if (named > 0 || chat.created != 0)
        foreign_.id = QString::number(named > 0 ? named : chat.created);
    readSettings(json);

    // The later messages follow whichever version is selected, and the others have none.
    qsizetype previous = 0;
    for (const QJsonValue message : json["messages"].toArray()) {
        const QJsonArray versions = message["versions"].toArray();
        if (versions.isEmpty()) {
            reading_.leftOut.add(LeftOut::UnreadableMessage, chat.title, LeftOut::tr("It has no versions."));
            continue;
        }
        const qsizetype first = foreign_.nodes.size();
        limits::check("It", first + versions.size(), mostForeignNodes, "messages and steps");
        for (const QJsonValue version : versions)
            foreign_.nodes << nodeOf(version);
        // Only replies have dates, and a question was asked just before its first reply.
        for (; previous < first; ++previous)
            if (foreign_.nodes[previous].created == 0)
                foreign_.nodes[previous].created = foreign_.nodes[first].created;
        const qsizetype selected =
            std::clamp<qsizetype>(message["currentlySelected"].toVariant().toInt(), 0, versions.size() - 1);
        foreign_.current = foreign_.nodes[first + selected].id;
    }
    if (!foreign_.nodes.isEmpty())
        chat.project = project();
    bringForeignChat(std::move(foreign_), reading_);
}

void LmStudioChat::readSettings(const QJsonObject& json) {
    QString prompt = json["systemPrompt"].toString();
    for (const QJsonValue field : json["perChatPredictionConfig"]["fields"].toArray()) {
        if (field["key"] != "llm.prediction.systemPrompt")
            reading_.leftOut.add(LeftOut::Setting, field["key"].toString());
        else if (!field["value"].toString().isEmpty())
            prompt = field["value"].toString();
    }
    foreign_.systemPrompts << prompt;
}

ForeignNode LmStudioChat::nodeOf(const QJsonValue& version) {
    const QString role = version["role"].toString();
    ForeignNode node{.id = QString::number(foreign_.nodes.size()), .parent = foreign_.current, .role = roleNamed(role)};
    node.details.model = version["senderInfo"]["senderName"].toString();
    if (!version["content"].isUndefined())
        readStep(version, node);
    for (const QJsonValue step : version["steps"].toArray()) {
        static const QStringList ofProgress{"status", "toolStatus", "debugInfoBlock", "requestConfirmToolCall"};
        const QString type = step["type"].toString();
        if (type == "contentBlock")
            readStep(step, node);
        else if (type == "citationBlock")
            reading_.leftOut.add(LeftOut::ToolResult, step["fileName"].toString());
        else if (!ofProgress.contains(type))
            reading_.leftOut.add(LeftOut::UnknownContent, type);
    }
    if (role == "system")
        foreign_.systemPrompts += node.text;
    else if (!node.role)
        reading_.leftOut.add(LeftOut::UnknownContent, role);
    return node;
}

void LmStudioChat::readStep(const QJsonValue& step, ForeignNode& node) {
    if (node.created == 0)
        node.created = timeIn(step["stepIdentifier"].toString().section(u'-', 0, 0));
    if (const QJsonValue statistics = step["genInfo"]["stats"]; statistics.isObject()) {
        node.details.tokensPerSecond = statistics["tokensPerSecond"].toDouble();
        node.details.firstTokenSeconds = statistics["timeToFirstTokenSec"].toDouble();
        node.details.tokens = statistics["predictedTokensCount"].toInt();
        node.state = statistics["stopReason"] == "userStopped" ? ReplyState::Stopped : ReplyState::Complete;
    }
    if (node.details.model.isEmpty())
        node.details.model = step["genInfo"]["identifier"].toString();

    QString words = step["content"].toString();
    for (const QJsonValue part : step["content"].toArray()) {
        const QString type = part["type"].toString();
        if (type == "text")
            words += part["text"].toString();
        else if (type == "file")
            node.attachments += attach(part["fileIdentifier"].toString(part["identifier"].toString()));
        else if (type == "toolCallRequest")
            node.addToolCall(part["name"].toString(), part["parameters"]);
        else if (type == "toolCallResult")
            reading_.leftOut.add(LeftOut::ToolResult, part["name"].toString());
        else
            reading_.leftOut.add(LeftOut::UnknownContent, type);
    }
    if (step["style"]["type"] == "thinking")
        node.thinking << words;
    else if (node.role == MessageRole::Assistant)
        node.addTagged(words, "think");
    else
        node.text << words;
}

Attachments LmStudioChat::attach(const QString& identifier) {
    // The files are in a folder beside conversations/, and a chat may not point anywhere else.
    constexpr int mostLevels = 9;
    const QString name = identifier.section(u'/', -1);
    for (int levels = 1; levels <= mostLevels; ++levels) {
        const QString path = file_ + QString("/..").repeated(levels) + "/user-files/" + name;
        if (!reading_.files.has(path))
            continue;
        const QJsonObject about = objectFrom(reading_.files.startOf(path + ".metadata.json"));
        return reading_.attach(about["originalName"].toString(name), path);
    }
    return {reading_.attachMissing(name)};
}

/// A folder of LM Studio's sidebar is one on the disk.
ProjectId LmStudioChat::project() {
    static const QRegularExpression inFolder("^.*/conversations/(.+)/[^/]+$");
    const QString folder = inFolder.match(reading_.files.fullPath(file_)).captured(1);
    if (folder.isEmpty() || !reading_.files.chosenFile().isEmpty())
        return 0;
    return reading_.bring(Project{.name = folder, .uid = "lmstudio/" + folder});
}

} // namespace

void readLmStudioChat(const QJsonObject& json, const QString& file, HistoryReading& reading) {
    LmStudioChat(file, reading).read(json);
}

} // namespace parlor::app
