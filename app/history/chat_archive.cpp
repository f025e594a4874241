#include "app/history/chat_archive.h"

#include "app/history/chat_files.h"
#include "app/history/chat_json.h"
#include "app/history/history_reading.h"
#include "app/history/json_reading.h"
#include "app/history/zip_writer.h"
#include "engine/base/fail.h"

#include <QFileInfo>
#include <QJsonArray>

namespace parlor::app {
namespace {

constexpr auto archiveFormat = "parlor-archive";
constexpr int archiveVersion = 1;
constexpr auto newChatFile = "new-chat.json";

QString fileOfChat(qsizetype place) {
    return QString("chats/%1.json").arg(place + 1, 6, 10, QChar(u'0'));
}

QByteArray manifestOf(const ArchiveContents& contents) {
    QJsonArray projects;
    for (const Project& project : contents.projects)
        projects << QJsonObject{{"uid", project.uid},
                                {"name", project.name},
                                {"instructions", project.instructions},
                                {"model", project.model},
                                {"sources", QJsonArray::fromStringList(project.sources)}};
    return QJsonDocument(QJsonObject{{"format", archiveFormat},
                                     {"version", archiveVersion},
                                     {"chats", qint64{contents.chats}},
                                     {"projects", projects}})
        .toJson();
}

QByteArray archivedJsonOf(const Conversation& chat, const QList<Project>& projects, LeftOut& leftOut) {
    QJsonObject json = jsonOfChat(chat, ChatFile::InArchive);
    if (const auto project = std::ranges::find(projects, chat.project, &Project::id); project != projects.end())
        json["project"] = project->uid;
    QByteArray bytes = QJsonDocument(json).toJson();
    // The user should hear of it now, while they still have the chat. No smaller file is past a limit.
    constexpr qsizetype surelyImportedBytes = 200'000;
    try {
        if (bytes.size() > surelyImportedBytes)
            parseChatJson(bytes);
    } catch (const Error& error) {
        leftOut.add(LeftOut::OversizedChat, chat.title, QString::fromUtf8(error.what()));
    }
    return bytes;
}

void readArchivedProject(const QJsonValue& json, HistoryReading& reading) {
    Project project{.name = json["name"].toString(),
                    .instructions = json["instructions"].toString(),
                    .model = json["model"].toString(),
                    .sources = json["sources"].toVariant().toStringList(),
                    .uid = json["uid"].toString()};
    if (project.uid.isEmpty())
        fail("It has no uid.");
    // A relative one would follow the folder that Parlor is started in.
    for (const QString& source : std::as_const(project.sources))
        if (QFileInfo(source).isRelative() || !QFileInfo::exists(source))
            reading.leftOut.add(LeftOut::MissingSource, source);
    project.sources.removeIf([](const QString& source) { return QFileInfo(source).isRelative(); });
    reading.bring(project);
}

void readArchivedChat(const QString& file, HistoryReading& reading) {
    QJsonObject json;
    reading.attempt(LeftOut::UnreadableChat, file, [&] {
        const QByteArray bytes = reading.files.read(file, mostChatBytes);
        if (!bytes.isEmpty())
            json = parseChatJson(bytes);
    });
    if (json.isEmpty())
        return;
    reading.attempt(LeftOut::UnreadableChat, json.value("title").toString(file), [&] {
        Conversation chat = chatFromJson(json, ChatFile::InArchive);
        chat.project = reading.projectWith(json.value("project").toString());
        if (file == newChatFile)
            reading.bringUnsent(chat.unsent);
        else
            reading.bring(std::move(chat));
    });
}

} // namespace

void writeChatArchive(const QString& path, const ArchiveContents& contents, LeftOut& leftOut) {
    QStringList names{archiveManifestFile, newChatFile};
    const qsizetype firstChat = names.size();
    for (qsizetype place = 0; place < contents.chats; ++place)
        names << fileOfChat(place);
    Conversation notBegun;
    notBegun.unsent = contents.unsent;
    writeZip(path, names, [&](qsizetype place) {
        if (place == 0)
            return manifestOf(contents);
        const std::optional<Conversation> chat = place < firstChat ? notBegun : contents.chatAt(place - firstChat);
        // The names were settled at the start, so a chat that has gone leaves an empty file.
        return chat ? archivedJsonOf(*chat, contents.projects, leftOut) : QByteArray();
    });
}

void readChatArchive(HistoryReading& reading) {
    const QJsonObject manifest =
        parseForeignJson(jsonAsUtf8(reading.files.read(archiveManifestFile, mostForeignChatBytes)));
    if (manifest["format"] != archiveFormat || manifest["version"].toInt() < 1 || manifest["chats"].toInteger(-1) < 0)
        fail("Its {} is not that of an archive of Parlor's.", archiveManifestFile);
    if (manifest["version"].toInt() > archiveVersion)
        fail("It is from a later version of Parlor.");
    const qint64 chats = manifest["chats"].toInteger();
    limits::check("It", chats, mostChatsInImport, "chats");

    for (const QJsonValue project : manifest["projects"].toArray())
        reading.attempt(LeftOut::UnreadableFile, project["name"].toString(),
                        [&] { readArchivedProject(project, reading); });
    if (reading.files.has(newChatFile))
        readArchivedChat(newChatFile, reading);
    reading.expect(chats);
    for (qsizetype place = 0; place < chats; ++place) {
        readArchivedChat(fileOfChat(place), reading);
        reading.advance(1);
    }
}

} // namespace parlor::app
