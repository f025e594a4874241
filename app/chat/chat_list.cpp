#include "app/chat/chat_list.h"

#include "app/chat/chat.h"
#include "app/storage/saving.h"
#include "app/store/chat_files.h"
#include "engine/base/fail.h"
#include "engine/base/system/replace_file.h"

#include <QFile>
#include <QRegularExpression>
#include <QStandardPaths>

namespace parlor::app {
namespace {

bool isSameRow(const ChatEntry& a, const ChatEntry& b) {
    return a.chat == b.chat && a.message == b.message;
}

Conversation readChatFile(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        fail("{}.", file.errorString().toStdString());
    if (file.size() > mostChatBytes)
        fail("It is too large to be a chat: the limit is {} MB.", mostChatBytes / 1'000'000);
    return parseChat(file.read(file.size()));
}

} // namespace

ChatList::ChatList(ChatStore& store, Chat& chat) : store_(store), chat_(chat), problem_(store.openingProblem()) {
    connect(&store, &ChatStore::listChanged, this, &ChatList::reload);
    connect(&chat, &Chat::projectChanged, this, [this] {
        if (std::exchange(project_, chat_.project()) != chat_.project())
            reload();
    });
    connect(&store.projects(), &ProjectStore::changed, this, [this](ProjectId changed) {
        // The chats of a project that is deleted join those of none.
        if (store_.projects().find(changed).id == 0)
            reload();
    });
    connect(&chat, &Chat::chatChanged, this, &ChatList::openRowChanged);
    connect(&store.database(), &ChatDatabase::savingProblemChanged, this, [this] {
        if (savingProblem().isEmpty() && std::exchange(hasWarnedOfQuitting_, false))
            setProblem({});
        emit savingProblemChanged();
    });
    entries_ = store.list();
}

int ChatList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant ChatList::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int row = index.row();
    switch (role) {
    case Title:
        return entries_[row].title;
    case Pinned:
        return entries_[row].pinned;
    case Excerpt:
        return entries_[row].excerpt;
    case Heading:
        return row == 0 || groupOf(row) != groupOf(row - 1) ? groupOf(row) : QString();
    default:
        return {};
    }
}

QHash<int, QByteArray> ChatList::roleNames() const {
    return {{Title, "title"}, {Pinned, "pinned"}, {Excerpt, "excerpt"}, {Heading, "heading"}};
}

QString ChatList::groupOf(int row) const {
    if (!query_.isEmpty())
        return tr("Found");
    if (entries_[row].pinned)
        return tr("Pinned");
    const qint64 days = QDateTime::fromMSecsSinceEpoch(entries_[row].updated).daysTo(QDateTime::currentDateTime());
    if (days <= 1)
        return days == 1 ? tr("Yesterday") : tr("Today");
    return days <= 7 ? tr("Past week") : tr("Earlier");
}

/// Replaces only the rows that differ, so that the view keeps its place.
void ChatList::reload() {
    const QList<ChatEntry> fresh = query_.isEmpty() ? store_.list(chat_.project()) : store_.search(query_);
    const auto head = static_cast<int>(std::ranges::mismatch(fresh, entries_, isSameRow).in1 - fresh.begin());
    const auto tail = static_cast<int>(
        std::mismatch(fresh.rbegin(), fresh.rend() - head, entries_.crbegin(), entries_.crend() - head, isSameRow)
            .first -
        fresh.rbegin());
    if (const int gone = rowCount() - head - tail; gone > 0) {
        beginRemoveRows({}, head, head + gone - 1);
        entries_.remove(head, gone);
        endRemoveRows();
    }
    const int added = static_cast<int>(fresh.size()) - head - tail;
    if (added > 0)
        beginInsertRows({}, head, head + added - 1);
    entries_ = fresh;
    if (added > 0)
        endInsertRows();
    if (!entries_.isEmpty())
        emit dataChanged(index(0), index(rowCount() - 1));
    emit openRowChanged();
}

int ChatList::openRow() const {
    const auto found = std::ranges::find_if(entries_, [this](const ChatEntry& entry) {
        return entry.chat == chat_.id() && (entry.message == 0 || entry.message == foundMessage_);
    });
    return found == entries_.end() ? -1 : static_cast<int>(found - entries_.begin());
}

void ChatList::open(int row) {
    if (!hasIndex(row, 0))
        return;
    foundMessage_ = entries_[row].message;
    chat_.open(chatAt(row), foundMessage_);
    emit openRowChanged();
}

void ChatList::rename(int row, const QString& title) {
    if (hasIndex(row, 0) && !title.simplified().isEmpty())
        store_.rename(entries_[row].chat, title.simplified());
}

void ChatList::setPinned(int row, bool pinned) {
    if (hasIndex(row, 0))
        store_.setPinned({entries_[row].chat}, pinned);
}

void ChatList::moveToProject(int row, qint64 project) {
    if (hasIndex(row, 0))
        chat_.moveToProject(entries_[row].chat, project);
}

void ChatList::remove(int row) {
    if (!hasIndex(row, 0))
        return;
    const ChatId chat = deleted_.emplace_back(entries_.at(row)).chat;
    chat_.abandon(chat);
    store_.setDeleted({chat}, true);
    emit deletedChanged();
}

void ChatList::undoRemove() {
    if (!canUndo())
        return;
    const ChatId chat = deleted_.takeLast().chat;
    store_.setDeleted({chat}, false);
    chat_.open(chat);
    emit deletedChanged();
}

QString ChatList::exportName(int row, Format format) const {
    static const QRegularExpression unsafe(R"([^\p{L}\p{M}\p{N}-]+)");
    const QString name = entries_.value(row).title.replace(unsafe, " ").left(60).trimmed();
    return (name.isEmpty() ? tr("Chat") : name) + (format == Json ? ".json" : ".md");
}

QString ChatList::exportFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::DownloadLocation);
}

void ChatList::exportChat(qint64 chat, Format format, const QString& path) {
    const auto whole = chat_.find(chat);
    if (!whole)
        return;
    try {
        replaceFile(pathOf(path), (format == Json ? toJson(*whole) : toMarkdown(*whole)).toStdString());
        setProblem({});
        setNotice(tr("The chat was exported to %1").arg(path));
    } catch (const Error& error) {
        setProblem(QString::fromUtf8(error.what()));
        setNotice({});
    }
}

bool ChatList::mayQuit() {
    if (!store_.wouldLoseText() || std::exchange(hasWarnedOfQuitting_, true))
        return true;
    setProblem(tr("Some of what you see is not saved, and would be lost. Export the chats that you need, or quit "
                  "again to leave without it."));
    return false;
}

void ChatList::importChat(const QUrl& location) {
    try {
        Conversation chat = readChatFile(location.toLocalFile());
        chat.project = chat_.project();
        setProblem({});
        setQuery({});
        if (const ChatId id = store_.addCopy(chat); id != 0)
            chat_.open(id);
    } catch (const Error& error) {
        setProblem(tr("%1 could not be imported. %2").arg(location.fileName(), QString::fromUtf8(error.what())));
    }
}

void ChatList::setQuery(const QString& query) {
    if (std::exchange(query_, query.trimmed()) == query.trimmed())
        return;
    reload();
    emit queryChanged();
}

void ChatList::setNotice(const QString& notice) {
    if (std::exchange(notice_, notice) != notice)
        emit noticeChanged();
}

void ChatList::setProblem(const QString& problem) {
    if (std::exchange(problem_, problem) != problem)
        emit problemChanged();
}

} // namespace parlor::app
