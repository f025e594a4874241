#include "app/history/chat_json.h"

#include "app/history/chat_files.h"
#include "app/history/json_reading.h"
#include "app/settings/chat_values.h"
#include "engine/base/fail.h"
#include "engine/base/input_checks.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QJsonArray>
#include <QJsonDocument>

namespace parlor::app {
namespace {

constexpr auto formatName = "parlor-chat";
/// Version 2 adds pictures and calls. A chat without either is written as 1, which every release reads.
constexpr int formatVersion = 2;

/// Only an export with pictures needs more.
constexpr std::size_t mostTextBytes = 128'000'000;
constexpr std::size_t mostPages = 200'000;
constexpr std::size_t longestPageChoice = 2000;
constexpr std::size_t mostPageChoices = 200'000;

/// A page takes memory however empty it is, and each range in a choice of pages may go over all of them.
void checkAmounts(const QJsonArray& messages) {
    limits::check("It", messages.size(), mostMessages, "messages");
    std::size_t pages = 0;
    std::size_t choices = 0;
    for (const QJsonValue message : messages) {
        for (const QJsonValue attached : message["attachments"].toArray()) {
            const std::size_t choice = attached["details"]["pages"].toString().size();
            limits::check("It", choice, longestPageChoice, "characters in one choice of pages");
            limits::check("It", choices += choice, mostPageChoices, "characters in its choices of pages");
            limits::check("It", pages += 1 + attached["content"].toString().count(Attachment::pageBreak), mostPages,
                          "attached pages");
        }
    }
}

QString contentText(const QJsonValue& content, qint64 number, bool takesPictures = false) {
    if (content.isString())
        return content.toString();
    if (!content.isArray())
        fail("Message {} has no text.", number);
    QStringList parts;
    for (const QJsonValue part : content.toArray()) {
        if (part["type"] == "image_url" && takesPictures)
            continue;
        if (!part["text"].isString())
            fail("Message {} has a part of type \"{}\", and only text and a user's pictures can be imported.", number,
                 part["type"].toString().toStdString());
        parts << part["text"].toString();
    }
    return parts.join("\n\n");
}

PictureFile pictureOf(const QJsonValue& url, qint64 number) try {
    return pictureInDataUrl(url.toString().toStdString()).withoutMetadata();
} catch (const BadPicture& problem) {
    fail("Message {} has a picture that cannot be imported. {}", number, problem.what());
}

/// Each edit of a message has its pictures again, so the file has a picture once and then gives its place in this list.
struct SharedPictures : QList<PictureFile> {
    bool keepsBytes = false;
};

PictureFile sharedPictureOf(const QJsonValue& json, qint64 number, SharedPictures& pictures) {
    if (json.isString() && pictures.keepsBytes)
        return pictures.emplace_back(
            PictureFile::stored(QByteArray::fromBase64(json.toString().section(u',', 1).toLatin1())));
    if (json.isString())
        return pictures.emplace_back(pictureOf(json, number));
    if (json.toInt(-1) < 0 || json.toInt() >= pictures.size())
        fail("Message {} has a picture that is not before it in the file.", number);
    return pictures[json.toInt()];
}

QJsonValue jsonOf(const PictureFile& picture, SharedPictures& pictures) {
    const qsizetype place = pictures.indexOf(picture);
    return place >= 0 ? QJsonValue(qint64{place}) : QJsonValue(pictures.emplace_back(picture).dataUrl());
}

Attachments attachmentsOf(const QJsonValue& message, qint64 number, SharedPictures& pictures) {
    Attachments attachments;
    for (const QJsonValue part : message["content"].toArray())
        if (const QJsonValue image = part["image_url"]; part["type"] == "image_url")
            attachments << Attachment::from(QString("Picture %1").arg(attachments.size() + 1),
                                            pictureOf(image.isString() ? image : image["url"], number));
    for (const QJsonValue attached : message["attachments"].toArray()) {
        if (!attached["picture"].isUndefined()) {
            attachments << Attachment::from(attached["name"].toString(),
                                            sharedPictureOf(attached["picture"], number, pictures),
                                            attached["details"].toObject());
            continue;
        }
        if (!attached["content"].isString())
            fail("Message {} has an attachment without text.", number);
        attachments << Attachment::from(attached["name"].toString(), attached["content"].toString(),
                                        attached["details"].toObject());
    }
    return attachments;
}

/// The rounds that ended with calls.
Parts callingRoundsOf(const QJsonValue& reply, qint64 number, SharedPictures& pictures) {
    Parts parts;
    int calls = 0;
    for (int count = 0; const QJsonValue round : reply["rounds"].toArray()) {
        parts << partsOf({}, round["reasoning_content"].toString(), round["content"].toString());
        ++count;
        for (const QJsonValue json : round["calls"].toArray()) {
            ToolUse call = ToolUse::from(json["name"].toString(), json["result"].toString(), json.toObject());
            call.number = ++calls;
            call.round = count;
            for (const QJsonValue each : json["pictures"].toArray())
                call.pictures << sharedPictureOf(each["picture"], number, pictures);
            parts << call;
        }
    }
    return parts;
}

QJsonObject jsonOf(const Round& round, SharedPictures& pictures) {
    QJsonArray calls;
    for (const ToolUse& call : round.calls) {
        QJsonArray own;
        for (const PictureFile& picture : call.pictures)
            own << QJsonObject{{"picture", jsonOf(picture, pictures)}};
        QJsonObject json = call.details();
        json["name"] = call.name;
        json["result"] = call.result;
        json["pictures"] = own;
        calls << json;
    }
    return {{"reasoning_content", round.thinking}, {"content", round.text}, {"calls", calls}};
}

/// Parlor's own, which is always in milliseconds.
qint64 storedTimeIn(const QJsonValue& json) {
    return checkedTime(json.toVariant().toDouble());
}

ChatMessage parseMessage(const QJsonValue& json, qint64 number, SharedPictures& pictures) {
    const std::optional<MessageRole> role = roleNamed(json["role"].toString());
    if (!role)
        fail("Message {} has the role \"{}\", where only system, user and assistant can be imported.", number,
             json["role"].toString().toStdString());
    const bool isReply = role == MessageRole::Assistant;
    const QString text = contentText(json["content"], number, !isReply);
    // In the order in which they share their pictures.
    Parts parts = partsOf(attachmentsOf(json, number, pictures), {}, {});
    if (isReply)
        parts << callingRoundsOf(json, number, pictures);
    ChatMessage message{.id = number,
                        .role = *role,
                        .parts = parts + partsOf({}, isReply ? json["reasoning_content"].toString() : QString(), text),
                        .state = isReply ? replyStateNamed(json["state"].toString()) : ReplyState::Written,
                        .details = ReplyDetails::fromJson(json["details"].toObject()),
                        .created = storedTimeIn(json["created"])};
    if (message.isPending())
        message.state = ReplyState::Interrupted;
    return message;
}

/// Empty for none. A tool that rewrites JSON may have turned the number into a string.
QString idIn(const QJsonValue& json) {
    const QString id = json.toVariant().toString();
    return id == "0" ? QString() : id;
}

/// The format has a field for each kind of part, as OpenAI's messages do.
QJsonObject jsonOf(const ChatMessage& message, SharedPictures& pictures) {
    QJsonArray attachments;
    for (const Attachment& file : message.attachments())
        attachments << QJsonObject{
            {"name", file.name},
            {file.isPicture() ? "picture" : "content", file.isPicture() ? jsonOf(file.picture, pictures) : file.text},
            {"details", file.details()}};
    QList<Round> rounds = roundsIn(message.parts);
    const Round last = rounds.takeLast();
    QJsonArray earlier;
    for (const Round& round : std::as_const(rounds))
        earlier << jsonOf(round, pictures);

    QJsonObject json{
        {"id", message.id}, {"parent", message.parent}, {"role", nameOf(message.role)}, {"content", last.text}};
    if (!earlier.isEmpty())
        json["rounds"] = earlier;
    if (!message.isFromUser()) {
        json["reasoning_content"] = last.thinking;
        json["state"] = nameOf(message.state);
        json["details"] = message.details.toJson();
    }
    if (!attachments.isEmpty())
        json["attachments"] = attachments;
    if (message.created != 0)
        json["created"] = message.created;
    return json;
}

/// Returns the ids that the messages now have, by those in the file.
QHash<QString, MessageId> addMessages(Conversation& chat, const QJsonArray& messages, bool isOurs,
                                      SharedPictures& pictures) {
    QHash<QString, MessageId> ids;
    QStringList systemPrompts;
    std::uint64_t pictureBytes = 0;
    qint64 number = 0;
    for (const QJsonValue entry : messages) {
        ++number;
        if (const QString role = entry["role"].toString(); role == "system" || role == "developer") {
            systemPrompts << contentText(entry["content"], number);
            continue;
        }
        ChatMessage message = parseMessage(entry, number, pictures);
        const QString parent = idIn(entry["parent"]);
        if (isOurs && !parent.isEmpty() && !ids.contains(parent))
            fail("Message {} follows a message that is not before it in the file.", number);
        message.parent = isOurs ? ids.value(parent) : chat.leaf;
        if (isOurs && entry["edit"].isString())
            message.edit = entry["edit"].toString();
        chat.leaf = message.id;
        for (const Attachment& file : message.attachments())
            pictureBytes += file.picture.bytes().size();
        for (const ToolUse& call : message.calls())
            for (const PictureFile& picture : call.pictures)
                pictureBytes += picture.bytes().size();
        limits::check("It", pictureBytes, mostPictureBytes, "bytes in its messages' pictures");
        if (const QString id = idIn(entry["id"]); !id.isEmpty())
            ids[id] = message.id;
        chat.add(message);
    }
    if (!systemPrompts.isEmpty())
        chat.values[systemPromptName] = systemPrompts.join("\n\n");
    return ids;
}

} // namespace

QJsonObject jsonOfChat(const Conversation& chat, ChatFile file) {
    QJsonArray messages;
    SharedPictures pictures;
    bool hasCalls = false;
    for (const auto& [id, message] : chat.messages()) {
        QJsonObject entry = jsonOf(message, pictures);
        if (file == ChatFile::InArchive && message.edit)
            entry["edit"] = *message.edit;
        hasCalls |= entry.contains("rounds");
        messages << entry;
    }
    QJsonObject json{{"format", formatName},      {"uid", chat.uid},
                     {"title", chat.title},       {"created", chat.created},
                     {"updated", chat.updated},   {"pinned", chat.pinned},
                     {"archived", chat.archived}, {"model", chat.model},
                     {"settings", chat.values},   {"templateTime", chat.templateTime},
                     {"leaf", chat.leaf},         {"messages", messages}};
    if (file == ChatFile::InArchive && !chat.unsent.parts.isEmpty())
        json["unsent"] = jsonOf(chat.unsent, pictures);
    json["version"] = pictures.isEmpty() && !hasCalls ? 1 : formatVersion;
    return json;
}

QJsonObject parseChatJson(const QByteArray& bytes) {
    const QByteArray text = jsonAsUtf8(bytes);
    const std::size_t most = text.contains(R"("picture": "data:)") ? mostChatBytes : mostTextBytes;
    const QJsonDocument document =
        parseJsonWithin(text, {.bytes = most, .values = 2'000'000, .stretchBytes = mostTextBytes});
    const QJsonObject json = document.isArray() ? QJsonObject{{"messages", document.array()}} : document.object();
    if (json["format"] == formatName && json["version"].toInt() > formatVersion)
        fail("It is from a later version of Parlor.");
    QJsonArray messages = json["messages"].toArray();
    if (json.contains("unsent"))
        messages << json["unsent"];
    checkAmounts(messages);
    return json;
}

Conversation chatFromJson(const QJsonObject& json, ChatFile file) {
    const bool isOurs = json["format"] == formatName;
    const bool isArchived = isOurs && file == ChatFile::InArchive;
    Conversation chat;
    if (isOurs)
        chat.values = json["settings"].toObject();
    SharedPictures pictures;
    pictures.keepsBytes = isArchived;
    const QJsonArray messages = json["messages"].toArray();
    const QHash<QString, MessageId> ids = addMessages(chat, messages, isOurs, pictures);
    if (!chat.hasBegun() && !isArchived)
        fail("It has no list of messages, each with a role and a content.");
    if (isArchived && json.contains("unsent"))
        chat.unsent.parts = parseMessage(json["unsent"], messages.size() + 1, pictures).parts;

    const QString opening = chat.hasBegun() ? chat.messages().begin()->second.text() : QString();
    chat.title = json["title"].toString(titleFrom(opening)).simplified();
    chat.templateTime = QDateTime::currentSecsSinceEpoch();
    if (isOurs) {
        chat.uid = json["uid"].toString();
        chat.created = storedTimeIn(json["created"]);
        chat.updated = storedTimeIn(json["updated"]);
        chat.pinned = json["pinned"].toBool();
        chat.archived = json["archived"].toBool();
        chat.model = json["model"].toString();
        chat.templateTime = std::clamp<qint64>(json["templateTime"].toInteger(), 0, chat.templateTime);
        chat.leaf = chat.newestLeafUnder(ids.value(idIn(json["leaf"])));
    }
    if (chat.uid.isEmpty())
        chat.uid = uidFromContent(chat);
    return chat;
}

QString uidFromContent(const Conversation& chat) {
    QCryptographicHash hash(QCryptographicHash::Sha256);
    const auto add = [&](const QByteArray& bytes) {
        hash.addData(QByteArray::number(bytes.size()) + ':');
        hash.addData(bytes);
    };
    add(chat.title.toUtf8());
    add(systemPromptIn(chat.values).toUtf8());
    for (const auto& [id, message] : chat.messages()) {
        add(QByteArray::number(message.parent) + nameOf(message.role).toUtf8());
        add(message.thinking().toUtf8());
        add(message.text().toUtf8());
        for (const Attachment& file : message.attachments())
            add(file.name.toUtf8() + '/' + (file.isPicture() ? file.picture.bytes() : file.text.toUtf8()));
    }
    return "file/" + QString::fromLatin1(hash.result().left(16).toHex());
}

QByteArray toJson(const Conversation& chat) {
    return QJsonDocument(jsonOfChat(chat, ChatFile::Alone)).toJson();
}

Conversation parseChat(const QByteArray& bytes) {
    return chatFromJson(parseChatJson(bytes), ChatFile::Alone);
}

} // namespace parlor::app
