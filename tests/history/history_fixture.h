#pragma once

#include "app/history/transfers.h"
#include "app/store/chat_store.h"
#include "tests/app/document_fixture.h"

#include <QDirIterator>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTimeZone>

namespace parlor::test {

inline QString historySample(const QString& path) {
    return PARLOR_HISTORY_SAMPLES "/" + path;
}

/// The files below a folder of the samples, for zipped().
inline Parts filesOfSample(const QString& folder, const QString& prefix = {}) {
    Parts files;
    const QDir top(historySample(folder));
    for (QDirIterator file(top.path(), QDir::Files, QDirIterator::Subdirectories); file.hasNext();)
        files.append({(prefix + top.relativeFilePath(file.next())).toUtf8(), contentsOf(file.filePath())});
    return files;
}

/// A conversation of ChatGPT's whose messages follow one another, a minute apart.
inline QJsonObject chatGptChat(const QString& id, const QStringList& texts) {
    QJsonObject mapping;
    for (int place = 0; place < texts.size(); ++place) {
        const QJsonObject message{{"author", QJsonObject{{"role", place % 2 == 0 ? "user" : "assistant"}}},
                                  {"create_time", 1'709'280'000 + 60 * place},
                                  {"content", QJsonObject{{"parts", QJsonArray{texts[place]}}}}};
        mapping[QString::number(place)] =
            QJsonObject{{"message", message}, {"parent", place > 0 ? QString::number(place - 1) : QJsonValue()}};
    }
    return {{"title", id}, {"id", id}, {"mapping", mapping}};
}

/// The samples are all of 1 March 2024, so only another day is named.
inline QString timeOf(qint64 milliseconds) {
    return QDateTime::fromMSecsSinceEpoch(milliseconds, QTimeZone::utc())
        .toString(Qt::ISODateWithMs)
        .remove("2024-03-01T")
        .remove(".000")
        .remove("+00:00")
        .remove(u'Z');
}

/// A line for each message, indented below its parent. A star ends the branch in view.
inline QStringList outlineOf(const app::Conversation& chat, app::MessageId parent = 0, int depth = 0) {
    QStringList lines;
    for (const app::MessageId id : chat.childrenOf(parent)) {
        const app::ChatMessage& message = chat.messages().at(id);
        QString line = QString(depth, u' ') + (id == chat.leaf ? "*" : "") + timeOf(message.created) + u' ' +
                       (message.isFromUser() ? "You" : message.details.model);
        if (message.isUnfinished())
            line += " (" + nameOf(message.state) + ')';
        line += u':';
        for (const app::Attachment& file : message.attachments())
            line += QString(" <%1: %2>")
                        .arg(file.name, file.isPicture()
                                            ? file.summary() + u' ' + file.picture.decode().pixelColor(0, 0).name()
                                            : file.text);
        if (!message.thinking().isEmpty())
            line += " {" + message.thinking() + '}';
        lines << (message.text().isEmpty() ? line : line + u' ' + message.text());
        lines += outlineOf(chat, id, depth + 1);
    }
    return lines;
}

/// A database of its own, and the means to import into it.
struct HistoryHome {
    QTemporaryDir folder;
    app::ChatStore store{folder.filePath("chats.sqlite")};
    app::Transfers transfers{store};

    void await() { WAIT_UNTIL(!transfers.isBusy()); }

    void import(const QString& path, app::ProjectId into = 0) {
        transfers.importFrom(path, into);
        await();
    }

    QString put(const QString& name, const QByteArray& bytes) const { return saved(folder.filePath(name), bytes); }

    /// By their uids.
    QMap<QString, app::Conversation> chats() {
        QMap<QString, app::Conversation> all;
        for (const app::ChatId id : store.allChats()) {
            const app::Conversation chat = store.load(id).value_or(app::Conversation());
            all.insert(chat.uid, chat);
        }
        return all;
    }

    /// Its title, its dates, its project and whatever else it has.
    QString headingOf(const app::Conversation& chat) {
        QStringList facts{chat.title,
                          timeOf(chat.created) + " to " + timeOf(chat.updated),
                          chat.pinned ? "pinned" : "",
                          chat.archived ? "archived" : "",
                          store.projects().find(chat.project).name,
                          chat.values["systemPrompt"].toString(),
                          chat.model,
                          chat.unsent.text()};
        facts.removeAll("");
        return facts.join(" | ");
    }

    QStringList describe(const QString& uid) {
        const app::Conversation chat = chats().value(uid);
        return QStringList{headingOf(chat)} + outlineOf(chat);
    }

    QStringList describeAll() {
        QStringList lines;
        for (const auto& [uid, chat] : chats().toStdMap())
            lines += QStringList{uid, headingOf(chat)} + outlineOf(chat);
        return lines;
    }
};

} // namespace parlor::test
