#include "app/chat/chat_exporter.h"

#include "app/chat/chat.h"
#include "app/history/chat_files.h"
#include "app/printing/html.h"
#include "app/printing/pdf.h"
#include "app/storage/saving.h"
#include "engine/base/system/replace_file.h"

#include <QRegularExpression>
#include <QStandardPaths>

namespace parlor::app {
namespace {

struct FileFormat {
    const char* suffix;
    QByteArray (*bytesOf)(const Conversation&);
};

/// In the order of ChatExporter::Format.
constexpr FileFormat fileFormats[] = {{".pdf", toPdf}, {".html", toHtml}, {".md", toMarkdown}, {".json", toJson}};

} // namespace

ChatExporter::ChatExporter(ChatStore& store, Chat& chat) : store_(store), chat_(chat) {
    thread_.setMaxThreadCount(1);
}

QString ChatExporter::nameFor(qint64 chat, Format format) const {
    static const QRegularExpression unsafe(R"([^\p{L}\p{M}\p{N}-]+)");
    const QString name = store_.titleOf(chat).replace(unsafe, " ").left(60).trimmed();
    return (name.isEmpty() ? tr("Chat") : name) + fileFormats[format].suffix;
}

QString ChatExporter::folder() {
    return QStandardPaths::writableLocation(QStandardPaths::DownloadLocation);
}

void ChatExporter::write(qint64 chat, Format format, const QString& path) {
    const auto shown = chat_.find(chat);
    if (!shown)
        return;
    // The sidebar changes these in the store alone.
    Conversation whole = *shown;
    if (const auto entry = store_.entryOf(chat)) {
        whole.title = entry->title;
        whole.pinned = entry->pinned;
        whole.archived = entry->archived;
    }
    emit started();
    thread_.start([this, whole, format, path] {
        QString problem;
        try {
            replaceFile(pathOf(path), fileFormats[format].bytesOf(whole).toStdString());
        } catch (const std::exception& error) {
            problem = QString::fromUtf8(error.what());
        }
        QMetaObject::invokeMethod(this, [this, problem, path] { emit ended(path, problem); });
    });
}

} // namespace parlor::app
