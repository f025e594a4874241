#include "app/history/chatgpt.h"

#include "app/history/chatgpt_citations.h"
#include "app/history/foreign_chat.h"
#include "app/history/history_reading.h"
#include "app/history/json_reading.h"
#include "app/message/fenced.h"
#include "engine/base/fail.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace parlor::app {
namespace {

/// The "tool" whose results are the thinking of o1 and o3-mini.
constexpr auto thinkingTool = "a8km123";

QStringList customInstructionsIn(const QJsonObject& message) {
    // The content has the same texts, wrapped in OpenAI's own words to the model.
    const QJsonValue typed = message["metadata"]["user_context_message_data"];
    if (typed.isObject())
        return {typed["about_user_message"].toString(), typed["about_model_message"].toString()};
    return {message["content"]["user_profile"].toString(), message["content"]["user_instructions"].toString()};
}

/// Returns false if the call neither makes nor changes a canvas.
bool readCanvas(const QString& tool, const QString& arguments, ForeignNode& node) {
    const QJsonDocument call =
        tool.startsWith("canmore.") ? QJsonDocument::fromJson(arguments.toUtf8()) : QJsonDocument();
    if (call["content"].isString()) {
        const QString type = call["type"].toString();
        node.addWork(call["name"].toString(), type == "document" ? "markdown" : type.section(u'/', 1),
                     call["content"].toString());
    }
    for (const QJsonValue update : call["updates"].toArray())
        node.text << fenced(update["replacement"].toString());
    return !node.text.isEmpty();
}

/// Newer exports give no children, and their nodes are put in order by their dates alone.
void sortAsChildrenAre(QList<ForeignNode>& nodes, const QJsonObject& mapping) {
    QHash<QString, int> ranks;
    for (const QJsonValue node : mapping)
        for (int rank = 0; const QJsonValue child : node["children"].toArray())
            ranks.insert(child.toString(), rank++);
    std::ranges::stable_sort(nodes, {}, [&](const ForeignNode& node) { return ranks.value(node.id); });
}

} // namespace

void ChatGptReader::readChat(const QJsonObject& json) {
    if (!json["mapping"].isObject())
        fail("Its \"mapping\" is not a tree of messages.");
    ForeignChat foreign{"chatgpt", json["conversation_id"].toString(json["id"].toString())};
    foreign.current = json["current_node"].toString();
    Conversation& chat = foreign.chat;
    chat.title = json["title"].toString();
    chat.created = timeIn(json["create_time"]);
    chat.updated = timeIn(json["update_time"]);
    chat.archived = json["is_archived"].toBool();
    chat.pinned = json["is_starred"].toBool() || timeIn(json["pinned_time"]) != 0;
    if (json["gizmo_id"].toString().startsWith("g-p-"))
        reading_.leftOut.add(LeftOut::ProjectLink, chat.title);

    const QJsonObject mapping = json["mapping"].toObject();
    limits::check("It", mapping.size(), mostForeignNodes, "messages and steps");
    for (auto entry = mapping.begin(); entry != mapping.end(); ++entry) {
        const QJsonValue value = entry.value();
        ForeignNode node{.id = entry.key(), .parent = value["parent"].toString()};
        if (value["message"].isObject())
            readMessage(value["message"].toObject(), node, foreign);
        if (node.details.model.isEmpty() && !node.text.isEmpty())
            node.details.model = json["default_model_slug"].toString();
        foreign.nodes << node;
    }
    sortAsChildrenAre(foreign.nodes, mapping);
    bringForeignChat(std::move(foreign), reading_);
}

void ChatGptReader::readMessage(const QJsonObject& message, ForeignNode& node, ForeignChat& foreign) {
    const QString role = message["author"]["role"].toString();
    const QJsonValue metadata = message["metadata"];
    const QString type = message["content"]["content_type"].toString();
    node.created = timeIn(message["create_time"]);
    node.details.model = metadata["model_slug"].toString();
    if (type == "user_editable_context" || metadata["is_user_system_message"].toBool()) {
        foreign.systemPrompts += customInstructionsIn(message);
    } else if (type == "model_editable_context") {
        if (!message["content"]["model_set_context"].toString().isEmpty())
            reading_.leftOut.add(LeftOut::HiddenMessage, foreign.chat.title);
    } else if (metadata["is_visually_hidden_from_conversation"].toBool()) {
        if (role == "tool")
            reading_.leftOut.add(LeftOut::ToolResult, message["author"]["name"].toString());
        else if (!message["content"]["parts"][0].toString(message["content"]["text"].toString()).isEmpty())
            reading_.leftOut.add(LeftOut::HiddenMessage, foreign.chat.title);
    } else if (role == "system") {
        foreign.systemPrompts << readParts(message, node);
    } else if (role == "user") {
        node.role = MessageRole::User;
        node.text << readParts(message, node);
    } else if (role == "assistant") {
        readReply(message, node, foreign.chat.title);
    } else if (role == "tool") {
        readToolResult(message, node);
    } else {
        reading_.leftOut.add(LeftOut::UnknownContent, role);
    }
}

void ChatGptReader::readReply(const QJsonObject& message, ForeignNode& node, const QString& title) {
    node.role = MessageRole::Assistant;
    const QJsonValue content = message["content"];
    const QJsonValue metadata = message["metadata"];
    const QString ending = metadata["finish_details"]["type"].toString();
    if (ending == "interrupted" || ending == "max_tokens")
        node.state = ReplyState::Stopped;
    if (content["content_type"] == "reasoning_recap") {
        node.details.thinkingSeconds = std::max(metadata["finished_duration_sec"].toInt(), 0);
        return;
    }
    if (content["content_type"] == "thoughts") {
        for (const QJsonValue thought : content["thoughts"].toArray())
            node.thinking << thought["summary"].toString() << thought["content"].toString();
        return;
    }

    const QString words = readParts(message, node);
    const QString tool = message["recipient"].toString("all");
    if (tool == "python" || tool == "python_user_visible") {
        node.text << fenced(words, "python");
    } else if (tool != "all") {
        if (!readCanvas(tool, words, node))
            node.addToolCall(tool, words);
    } else if (content["content_type"] == "code") {
        node.text << fenced(words, content["language"].toString().remove("unknown"));
    } else {
        const auto [text, lost] = withCitationsAsLinks(words, metadata.toObject());
        node.text << text;
        for (int each = 0; each < lost; ++each)
            reading_.leftOut.add(LeftOut::Citation, title);
    }
}

void ChatGptReader::readToolResult(const QJsonObject& message, ForeignNode& node) {
    const QString tool = message["author"]["name"].toString();
    const QString type = message["content"]["content_type"].toString();
    // The pictures of those two tools are pages of a file or of the web.
    const bool hasDrawn = type == "multimodal_text" && !tool.contains("browser") && !tool.contains("search");
    if (tool == thinkingTool || hasDrawn) {
        node.thinking << readParts(message, node);
    } else if (type == "execution_output") {
        if (const QString output = readParts(message, node); !output.trimmed().isEmpty())
            node.text << fenced(output, "output");
    } else {
        reading_.leftOut.add(LeftOut::ToolResult, tool);
        return;
    }
    node.role = MessageRole::Assistant;
}

QString ChatGptReader::readParts(const QJsonObject& message, ForeignNode& node) {
    const QJsonValue content = message["content"];
    const QJsonValue metadata = message["metadata"];
    QStringList ids;
    QHash<QString, QString> names;
    for (const QJsonValue file : metadata["attachments"].toArray()) {
        ids << file["id"].toString();
        names.insert(ids.last(), file["name"].toString());
    }
    const auto idAt = [](const QJsonValue& pointer) { return pointer.toString().section("://", -1); };
    // The charts that its code drew.
    for (const QJsonValue output : metadata["aggregate_result"]["messages"].toArray())
        if (output["image_url"].isString())
            ids << idAt(output["image_url"]);

    QStringList texts;
    if (content["text"].isString())
        texts << content["text"].toString();
    else if (!content["parts"].isArray())
        reading_.leftOut.add(LeftOut::UnknownContent, content["content_type"].toString());
    for (const QJsonValue part : content["parts"].toArray()) {
        const QString type = part["content_type"].toString();
        if (part.isString() || part["text"].isString())
            texts << part.toString(part["text"].toString());
        else if (type == "image_asset_pointer")
            ids << idAt(part["asset_pointer"]);
        else if (type.contains("audio"))
            reading_.leftOut.add(LeftOut::Recording, LeftOut::tr("voice"));
        else if (!part.isNull())
            reading_.leftOut.add(LeftOut::UnknownContent, type);
    }
    ids.removeDuplicates();
    for (const QString& id : std::as_const(ids))
        node.attachments += reading_.attach(names.value(id, id), fileWith(id));
    texts.removeAll(QString());
    return texts.join("\n\n");
}

QString ChatGptReader::fileWith(const QString& id) {
    if (!std::exchange(hasListedFiles_, true)) {
        // A lone conversations.json may lie in a large folder that has nothing to do with it.
        static const QRegularExpression folderOfFiles("^(dalle-generations|user-.+|[0-9a-f-]{36})$");
        static const QRegularExpression startsWithId("(?:^|/)(file[-_][A-Za-z0-9]+)[^/]*$");
        QStringList paths = reading_.files.filesIn({});
        for (const QString& folder : reading_.files.foldersIn({}).filter(folderOfFiles))
            paths += reading_.files.filesBelow(folder, 2);
        for (const QString& path : std::as_const(paths))
            if (const QRegularExpressionMatch match = startsWithId.match(path); match.hasMatch())
                files_.insert(match.captured(1), path);
    }
    return files_.value(id);
}

} // namespace parlor::app
