#include "app/history/claude.h"

#include "app/history/foreign_chat.h"
#include "app/history/history_reading.h"
#include "app/history/json_reading.h"
#include "app/message/fenced.h"
#include "engine/base/fail.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QRegularExpression>
#include <QUrl>

namespace parlor::app {
namespace {

constexpr auto parentOfFirstMessages = "00000000-0000-4000-8000-000000000000";

QString languageOfArtifact(const QString& type, const QString& language) {
    static const QHash<QString, QString> languages{{"text/markdown", "markdown"},
                                                   {"text/html", "html"},
                                                   {"image/svg+xml", "svg"},
                                                   {"application/vnd.ant.react", "jsx"},
                                                   {"application/vnd.ant.mermaid", "mermaid"}};
    return languages.value(type, language);
}

/// In 2024, artifacts and the thinking before them were tags in the text.
void readTaggedText(const QString& text, ForeignNode& node) {
    static const QRegularExpression opening("<(antArtifact|antThinking)\\b([^<>]*+)>");
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : opening.globalMatch(text)) {
        if (match.capturedStart() < done)
            continue;
        const QString closing = "</" + match.captured(1) + u'>';
        const qsizetype end = text.indexOf(closing, match.capturedEnd());
        if (end < 0)
            break;
        const QString inside = text.sliced(match.capturedEnd(), end - match.capturedEnd()).trimmed();
        const auto attribute = [&](const QString& name) {
            return match.captured(2).section(u' ' + name + "=\"", 1, 1).section(u'"', 0, 0);
        };
        node.text << text.sliced(done, match.capturedStart() - done).trimmed();
        if (match.captured(1) == "antThinking")
            node.thinking << inside;
        else
            node.addWork(attribute("title"), languageOfArtifact(attribute("type"), attribute("language")), inside);
        done = end + closing.size();
    }
    node.text << (done == 0 ? text : text.sliced(done).trimmed());
}

QString asDifference(const QJsonValue& change) {
    const auto marked = [](const QString& mark, QString lines) { return mark + lines.replace(u'\n', u'\n' + mark); };
    return marked("-", change["old_str"].toString()) + u'\n' + marked("+", change["new_str"].toString());
}

void readToolUse(const QJsonValue& block, ForeignNode& node) {
    const QString tool = block["name"].toString();
    const QJsonValue input = block["input"];
    const QFileInfo file(input["path"].toString());
    if (tool == "artifacts" && input["content"].isString())
        node.addWork(input["title"].toString(input["id"].toString()),
                     languageOfArtifact(input["type"].toString(), input["language"].toString()),
                     input["content"].toString());
    else if (tool == "create_file" && input["file_text"].isString())
        node.addWork(file.fileName(), file.suffix() == "md" ? "markdown" : file.suffix(),
                     input["file_text"].toString());
    else if ((tool == "artifacts" || tool == "str_replace") && input["old_str"].isString())
        node.addWork(input["id"].toString(file.fileName()), "diff", asDifference(input));
    else
        node.addToolCall(tool, input);
}

QString citedLinksOf(const QJsonValue& block) {
    QStringList links;
    for (const QJsonValue citation : block["citations"].toArray())
        if (const QUrl url(citation["details"]["url"].toString(citation["url"].toString()));
            url.scheme().startsWith("http"))
            links << "- <" + url.toString(QUrl::FullyEncoded) + u'>';
    links.removeDuplicates();
    return links.join(u'\n');
}

void readBlock(const QJsonValue& block, ForeignNode& node, LeftOut& leftOut) {
    const QString type = block["type"].toString();
    if (type == "text" && node.role == MessageRole::Assistant) {
        readTaggedText(block["text"].toString(), node);
        node.text << citedLinksOf(block);
    } else if (type == "text" || type == "voice_note") {
        node.text << block["title"].toString() << block["text"].toString();
    } else if (type == "thinking") {
        node.thinking << block["thinking"].toString();
        const qint64 start = timeIn(block["start_timestamp"]);
        if (const qint64 stop = timeIn(block["stop_timestamp"]); start != 0 && stop > start)
            node.details.thinkingSeconds += static_cast<double>(stop - start) / 1000;
    } else if (type == "tool_use") {
        readToolUse(block, node);
    } else if (type == "tool_result") {
        // These only say that it was done.
        static const QStringList writers{"artifacts", "create_file", "str_replace"};
        if (!writers.contains(block["name"].toString()))
            leftOut.add(LeftOut::ToolResult, block["name"].toString());
    } else if (type != "token_budget") {
        leftOut.add(LeftOut::UnknownContent, type);
    }
}

Attachments filesOfClaudeMessage(const QJsonValue& message, HistoryReading& reading) {
    Attachments attachments;
    QSet<QString> names;
    for (const QJsonValue file : message["attachments"].toArray()) {
        const QString name = file["file_name"].toString();
        const QString text = file["extracted_content"].toString();
        names << name;
        attachments << (text.isEmpty() ? reading.attachMissing(name)
                                       : reading.attachText(name.isEmpty() ? LeftOut::tr("Pasted text") : name, text));
    }
    for (const QJsonValue file : message["files_v2"].toArray(message["files"].toArray()))
        if (const QString name = file["file_name"].toString(); !names.contains(name))
            attachments << reading.attachMissing(name);
    return attachments;
}

ForeignNode nodeOfClaudeMessage(const QJsonValue& message, HistoryReading& reading) {
    const QString sender = message["sender"].toString(message["role"].toString());
    ForeignNode node{.id = message["uuid"].toString(),
                     .role = sender == "human" ? MessageRole::User : roleNamed(sender),
                     .created = timeIn(message["created_at"])};
    if (!node.role) {
        reading.leftOut.add(LeftOut::UnknownContent, sender);
        return node;
    }
    node.attachments = filesOfClaudeMessage(message, reading);
    // Beside blocks, the text only repeats them.
    QJsonArray blocks = message["content"].toArray();
    if (blocks.isEmpty())
        blocks << QJsonObject{{"type", "text"}, {"text", message["text"].toString(message["content"].toString())}};
    for (const QJsonValue block : std::as_const(blocks))
        readBlock(block, node, reading.leftOut);
    return node;
}

} // namespace

void readClaudeChat(const QJsonObject& json, HistoryReading& reading) {
    if (!json["chat_messages"].isArray())
        fail("Its \"chat_messages\" is not a list.");
    ForeignChat foreign{"claude", json["uuid"].toString()};
    foreign.current = json["current_leaf_message_uuid"].toString();
    Conversation& chat = foreign.chat;
    chat.title = json["name"].toString();
    chat.created = timeIn(json["created_at"]);
    chat.updated = timeIn(json["updated_at"]);
    chat.pinned = json["is_starred"].toBool();
    if (const QString project = json["project_uuid"].toString(json["project"]["uuid"].toString()); !project.isEmpty()) {
        chat.project = reading.projectWith("claude/" + project);
        if (chat.project == 0)
            reading.leftOut.add(LeftOut::ProjectLink, chat.title);
    }

    const QJsonArray messages = json["chat_messages"].toArray();
    limits::check("It", messages.size(), mostForeignNodes, "messages and steps");
    for (const QJsonValue message : messages) {
        ForeignNode node = nodeOfClaudeMessage(message, reading);
        node.details.model = message["model"].toString(json["model"].toString("Claude"));
        // Older exports give no parents, and so no branches.
        if (const QJsonValue parent = message["parent_message_uuid"]; parent.isString())
            foreign.nodes.emplace_back(node).parent = parent == parentOfFirstMessages ? QString() : parent.toString();
        else
            foreign.append(node);
    }
    bringForeignChat(std::move(foreign), reading);
}

void readClaudeProject(const QJsonObject& json, HistoryReading& reading) {
    // Each account is given a sample project.
    if (json["is_starter_project"].toBool())
        return;
    const QString name = json["name"].toString().simplified();
    reading.bring(Project{.name = name.isEmpty() ? "Claude" : name,
                          .instructions = json["prompt_template"].toString(),
                          .uid = "claude/" + json["uuid"].toString(name)});
    for (const QJsonValue document : json["docs"].toArray())
        reading.leftOut.add(LeftOut::ProjectFile, document["filename"].toString());
}

} // namespace parlor::app
