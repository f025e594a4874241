#include "app/history/read_history.h"

#include "app/history/chat_archive.h"
#include "app/history/chat_files.h"
#include "app/history/chatgpt.h"
#include "app/history/claude.h"
#include "app/history/history_files.h"
#include "app/history/jan.h"
#include "app/history/json_splitter.h"
#include "app/history/lm_studio.h"
#include "engine/base/fail.h"
#include "engine/base/input_checks.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace parlor::app {
namespace {

/// Of an item that may be too large or too broken to parse. ChatGPT's title comes either first or last.
QString titleOfItem(const QByteArray& item) {
    constexpr qsizetype near = 2000;
    static const QRegularExpression title(R"re("title"\s*:\s*("(?:[^"\\]|\\.)*+"))re");
    static const QRegularExpression name(R"re("name"\s*:\s*("(?:[^"\\]|\\.)*+"))re");
    const QString start = QString::fromUtf8(item.left(near));
    QString quoted = (start.contains("\"mapping\"") ? title : name).match(start).captured(1);
    if (quoted.isEmpty())
        for (const QRegularExpressionMatch& match : title.globalMatch(QString::fromUtf8(item.right(near))))
            quoted = match.captured(1);
    return QJsonDocument::fromJson('[' + quoted.toUtf8() + ']')[0].toString();
}

/// Reads the JSON files of other apps an item at a time, and tells by each item's keys whose it is.
class ExportReader {
public:
    explicit ExportReader(HistoryReading& reading) : reading_(reading), chatGpt_(reading) {}

    void read(const QString& file);

private:
    void readItem(const QByteArray& item, const QString& file);
    void readObject(const QJsonObject& json, const QString& file);

    HistoryReading& reading_;
    ChatGptReader chatGpt_;
    std::uint64_t items_ = 0;
};

void ExportReader::read(const QString& file) {
    JsonSplitter splitter(mostForeignChatBytes, [&](const QByteArray& item) { readItem(item, file); });
    reading_.files.stream(file, [&](QByteArrayView bytes) {
        reading_.advance(bytes.size());
        splitter.add(bytes);
        return true;
    });
    splitter.finish();
}

void ExportReader::readItem(const QByteArray& item, const QString& file) {
    limits::check("It", ++items_, mostChatsInImport, "chats");
    QJsonObject json;
    try {
        json = parseForeignJson(item);
    } catch (const Error& error) {
        const QString title = titleOfItem(item);
        reading_.leftOut.add(LeftOut::UnreadableChat, title.isEmpty() ? file : title, QString::fromUtf8(error.what()));
        return;
    }
    // Some tools put an export's list in an object.
    for (const QJsonValue chat : json.value("conversations").toArray(QJsonArray{json}))
        readObject(chat.toObject(), file);
}

void ExportReader::readObject(const QJsonObject& json, const QString& file) {
    const QString title = json["title"].toString(json["name"].toString());
    reading_.attempt(LeftOut::UnreadableChat, title.isEmpty() ? file : title, [&] {
        if (json.contains("mapping"))
            chatGpt_.readChat(json);
        else if (json.contains("chat_messages"))
            readClaudeChat(json, reading_);
        else if (json.contains("prompt_template") || json.contains("docs"))
            readClaudeProject(json, reading_);
        else if (json.contains("messages"))
            readLmStudioChat(json, file, reading_);
        else
            fail("It has no messages in a form that Parlor knows.");
    });
}

void readOtherApps(const HistoryFiles& found, HistoryReading& reading) {
    for (const QString& file : found.exports)
        reading.expect(reading.files.sizeOf(file));
    for (const QString& folder : found.janThreads)
        reading.expect(reading.files.sizeOf(folder + janMessagesFile));

    ExportReader exports(reading);
    for (const QString& file : found.exports) {
        if (found.exports.size() == 1)
            exports.read(file);
        else
            reading.attempt(LeftOut::UnreadableFile, file, [&] { exports.read(file); });
    }
    for (const QString& folder : found.janThreads) {
        readJanThread(folder, reading);
        reading.advance(reading.files.sizeOf(folder + janMessagesFile));
    }
    if (reading.files.chosenFile().isEmpty())
        for (const char* other : {"memories.json", "design_chats", "group_chats.json", "textdocs"})
            if (reading.files.has(other) || !reading.files.filesIn(other).isEmpty())
                reading.leftOut.add(LeftOut::OtherData, other);
}

} // namespace

void readHistory(const QString& path, HistorySink& sink, LeftOut& leftOut, const std::stop_token& stop) {
    const Bundle bundle(path, stop);
    const HistoryFiles found = HistoryFiles::in(bundle);
    HistoryReading reading(bundle, sink, leftOut, stop);
    if (found.isArchive)
        readChatArchive(reading);
    else if (found.isListOfLinks)
        fail("It only has the links to Claude's export. Download the ZIP of conversations that it names, and import "
             "that.");
    else if (!found.isEmpty())
        readOtherApps(found, reading);
    else if (!bundle.chosenFile().isEmpty())
        reading.bring(parseChat(bundle.read(bundle.chosenFile(), mostChatBytes)));
    else if (!bundle.filesBelow({}, 1).filter(".zip").isEmpty())
        fail("It has no chats of its own, but holds ZIP files. Import those.");
    else
        fail("It has no chats of ChatGPT, Claude, LM Studio, Jan or Parlor.");
}

} // namespace parlor::app
