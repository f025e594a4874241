#include "app/history/history_reading.h"

#include "app/documents/excerpts/token_counter.h"
#include "app/documents/reader.h"
#include "app/history/json_reading.h"
#include "app/store/chat_rows.h"
#include "engine/base/fail.h"

#include <QBuffer>

namespace parlor::app {
namespace {

constexpr qint64 mostAttachedFileBytes = 200'000'000;
constexpr qint64 mostAttachedBytesInChat = 500'000'000;

/// With no count, its chip would wait for one.
Attachment withEstimate(Attachment file) {
    if (!file.isPicture()) {
        file.tokens = TokenCounter().function()(file.text);
        file.tokensEstimated = true;
    }
    return file;
}

} // namespace

QJsonObject parseForeignJson(const QByteArray& text) {
    const QJsonDocument document = parseJsonWithin(
        text, {.bytes = mostForeignChatBytes, .values = 4'000'000, .nesting = 200, .stretchBytes = SIZE_MAX});
    if (!document.isObject())
        fail("It is a list, where an object belongs.");
    return document.object();
}

void HistoryReading::attempt(LeftOut::Kind kind, const QString& name, const std::function<void()>& work) {
    if (stop_.stop_requested())
        throw Cancelled();
    try {
        work();
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        leftOut.add(kind, name, QString::fromUtf8(error.what()));
    }
    if (kind == LeftOut::UnreadableChat) {
        attached_.clear();
        attachedBytes_ = 0;
    }
}

ProjectId HistoryReading::bring(const Project& project) {
    if (!projects_.contains(project.uid)) {
        limits::check("The import", projects_.size() + 1, mostProjectsInImport, "projects");
        projects_.insert(project.uid, sink_.takeProject(project));
    }
    return projectWith(project.uid);
}

Attachments HistoryReading::attach(const QString& name, const QString& file) {
    if (file.isEmpty() || !files.has(file))
        return {attachMissing(name)};
    if (!attached_.contains(file))
        attached_.insert(file, unlessUnreadable(name, [&] { return files.read(file, mostAttachedFileBytes); }));
    return attached_.value(file);
}

Attachments HistoryReading::attachBytes(const QString& name, const QByteArray& bytes) {
    return unlessUnreadable(name, [&] { return bytes; });
}

Attachments HistoryReading::unlessUnreadable(const QString& name, const std::function<QByteArray()>& bytes) {
    Attachments read;
    attempt(LeftOut::UnreadableFile, name, [&] {
        if (attachedBytes_ > mostAttachedBytesInChat)
            fail("Its chat's files already take {} MB, which is Parlor's limit.", mostAttachedBytesInChat / 1'000'000);
        QBuffer buffer;
        buffer.setData(bytes());
        buffer.open(QIODevice::ReadOnly);
        for (const Attachment& file : readAttachments(name, buffer, Scans::OfFilesWithoutText, stop_)) {
            attachedBytes_ += file.picture.bytes().size() + 2 * file.text.size();
            read << withEstimate(file);
        }
    });
    return read.isEmpty() ? Attachments{attachText(name, "[This file could not be imported]")} : read;
}

Attachment HistoryReading::attachText(const QString& name, const QString& text) const {
    return withEstimate({.name = name, .text = text});
}

Attachment HistoryReading::attachMissing(const QString& name) {
    leftOut.add(LeftOut::MissingFile, name);
    return attachText(name, missingFileText);
}

void HistoryReading::advance(qint64 amount) {
    done_ += amount;
    sink_.takeProgress(std::min(1.0, static_cast<double>(done_) / static_cast<double>(std::max<qint64>(expected_, 1))));
}

} // namespace parlor::app
