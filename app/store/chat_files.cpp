#include "app/store/chat_files.h"

#include "app/settings/chat_values.h"
#include "engine/base/fail.h"
#include "engine/base/input_checks.h"

#include <QDateTime>
#include <QJsonArray>
#include <QJsonDocument>
#include <QStringDecoder>

namespace parlor::app {
namespace {

constexpr auto formatName = "parlor-chat";
/// Version 2 adds pictures. A chat without any is written as 1, which every release reads.
constexpr int formatVersion = 2;

/// Only an export with pictures needs more.
constexpr std::size_t mostTextBytes = 128'000'000;
constexpr std::size_t mostMessages = 100'000;
constexpr std::size_t mostPages = 200'000;
constexpr std::size_t longestPageChoice = 2000;
constexpr std::size_t mostPageChoices = 200'000;

/// A UTF-8 file is not copied.
QByteArray asUtf8(const QByteArray& bytes) {
    const auto encoding = QStringDecoder::encodingForData(bytes).value_or(QStringDecoder::Utf8);
    if (encoding == QStringDecoder::Utf8 && bytes.isValidUtf8())
        return bytes;
    QStringDecoder decoder(encoding);
    const QString text = encoding == QStringDecoder::Utf8 ? QString() : decoder(bytes);
    if (encoding == QStringDecoder::Utf8 || decoder.hasError())
        fail("It is not UTF-8 text. Save it as UTF-8, and try again.");
    return text.toUtf8();
}

QJsonObject parseObject(const QByteArray& bytes) {
    const QByteArray text = asUtf8(bytes);
    const std::size_t most = text.contains(R"("picture": "data:)") ? mostChatBytes : mostTextBytes;
    checkJson("It", {text.constData(), static_cast<std::size_t>(text.size())},
              {.bytes = most, .values = 2'000'000, .stretchBytes = mostTextBytes});
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(text, &error);
    if (document.isNull())
        fail("It is not valid JSON: {} at byte {}.", error.errorString().toStdString(), error.offset);
    return document.isArray() ? QJsonObject{{"messages", document.array()}} : document.object();
}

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
using SharedPictures = QList<PictureFile>;

PictureFile sharedPictureOf(const QJsonValue& json, qint64 number, SharedPictures& pictures) {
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

ChatMessage parseMessage(const QJsonValue& json, qint64 number, SharedPictures& pictures) {
    const std::optional<MessageRole> role = roleNamed(json["role"].toString());
    if (!role)
        fail("Message {} has the role \"{}\", where only system, user and assistant can be imported.", number,
             json["role"].toString().toStdString());
    const bool isReply = role == MessageRole::Assistant;
    const QString text = contentText(json["content"], number, !isReply);
    ChatMessage message{.id = number,
                        .role = *role,
                        .parts = partsOf(attachmentsOf(json, number, pictures),
                                         isReply ? json["reasoning_content"].toString() : QString(), text),
                        .state = isReply ? replyStateNamed(json["state"].toString()) : ReplyState::Written,
                        .details = ReplyDetails::fromJson(json["details"].toObject())};
    if (message.isPending())
        message.state = ReplyState::Interrupted;
    return message;
}

/// Empty for none. A tool that rewrites JSON may have turned the number into a string.
QString idIn(const QJsonValue& json) {
    const QString id = json.toVariant().toString();
    return id == "0" ? QString() : id;
}

QString fenced(const QString& text) {
    QString fence = "```";
    while (text.contains(fence))
        fence += fence;
    return fence + u'\n' + text + u'\n' + fence;
}

QString folded(const QString& summary, const QString& body) {
    return "<details><summary>" + summary.simplified().toHtmlEscaped() + "</summary>\n\n" + body + "\n\n</details>";
}

QString markdownOf(const Part& part) {
    return std::visit(Cases{[](const TextPart& text) { return text.text; },
                            [](const ThinkingPart& thinking) { return folded("Thinking", thinking.text); },
                            [](const Attachment& file) {
                                return file.isPicture()
                                           ? QString("<img alt=\"%1\" src=\"%2\">")
                                                 .arg(file.name.simplified().toHtmlEscaped(), file.picture.dataUrl())
                                           : folded(file.name, fenced(file.promptText()));
                            }},
                      part);
}

/// The format has a field for each kind of part, as OpenAI's messages do.
QJsonObject jsonOf(const ChatMessage& message, SharedPictures& pictures) {
    QString content;
    QString reasoning;
    QJsonArray attachments;
    for (const Part& part : message.parts)
        std::visit(Cases{[&](const TextPart& text) { content += text.text; },
                         [&](const ThinkingPart& thinking) { reasoning += thinking.text; },
                         [&](const Attachment& file) {
                             attachments << QJsonObject{{"name", file.name},
                                                        {file.isPicture() ? "picture" : "content",
                                                         file.isPicture() ? jsonOf(file.picture, pictures) : file.text},
                                                        {"details", file.details()}};
                         }},
                   part);

    QJsonObject json{
        {"id", message.id}, {"parent", message.parent}, {"role", nameOf(message.role)}, {"content", content}};
    if (!message.isFromUser()) {
        json["reasoning_content"] = reasoning;
        json["state"] = nameOf(message.state);
        json["details"] = message.details.toJson();
    }
    if (!attachments.isEmpty())
        json["attachments"] = attachments;
    return json;
}

} // namespace

QByteArray toMarkdown(const Conversation& chat) {
    QStringList blocks{"# " + chat.title};
    if (const QString prompt = systemPromptIn(chat.values); !prompt.isEmpty())
        blocks << "## System" << prompt;
    for (const ChatMessage& message : chat.branch(chat.leaf)) {
        const QString model = message.details.model;
        blocks << "## " + (message.isFromUser() ? "You" : model.isEmpty() ? "Assistant" : model);
        for (const Part& part : message.parts)
            blocks << markdownOf(part);
    }
    return blocks.join("\n\n").toUtf8() + '\n';
}

QByteArray toJson(const Conversation& chat) {
    QJsonArray messages;
    SharedPictures pictures;
    for (const auto& [id, message] : chat.messages())
        messages << jsonOf(message, pictures);
    return QJsonDocument(QJsonObject{{"format", formatName},
                                     {"version", pictures.isEmpty() ? 1 : formatVersion},
                                     {"title", chat.title},
                                     {"model", chat.model},
                                     {"settings", chat.values},
                                     {"templateTime", chat.templateTime},
                                     {"leaf", chat.leaf},
                                     {"messages", messages}})
        .toJson();
}

Conversation parseChat(const QByteArray& bytes) {
    const QJsonObject json = parseObject(bytes);
    const bool isOurs = json["format"].toString() == formatName;
    if (isOurs && json["version"].toInt() > formatVersion)
        fail("It is from a later version of Parlor.");

    checkAmounts(json["messages"].toArray());

    Conversation chat;
    QHash<QString, MessageId> ids;
    QStringList systemPrompts;
    SharedPictures pictures;
    std::uint64_t pictureBytes = 0;
    qint64 number = 0;
    for (const QJsonValue entry : json["messages"].toArray()) {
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
        chat.leaf = message.id;
        // The store keeps a picture again for each message that has it.
        for (const Attachment& file : message.attachments())
            limits::check("It", pictureBytes += file.picture.bytes().size(), 2 * mostChatBytes,
                          "bytes in its messages' pictures");
        if (const QString id = idIn(entry["id"]); !id.isEmpty())
            ids[id] = message.id;
        chat.add(message);
    }
    if (chat.leaf == 0)
        fail("It has no list of messages, each with a role and a content.");

    chat.title = json["title"].toString(titleFrom(chat.messages().begin()->second.text())).simplified();
    chat.templateTime = QDateTime::currentSecsSinceEpoch();
    if (isOurs) {
        chat.model = json["model"].toString();
        chat.values = json["settings"].toObject();
        chat.templateTime = std::clamp<qint64>(json["templateTime"].toInteger(), 0, chat.templateTime);
        chat.leaf = chat.newestLeafUnder(ids.value(idIn(json["leaf"])));
    }
    if (!systemPrompts.isEmpty())
        chat.values[systemPromptName] = systemPrompts.join("\n\n");
    return chat;
}

} // namespace parlor::app
