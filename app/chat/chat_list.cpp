#include "app/chat/chat_list.h"

#include "app/chat/chat.h"

#include <QScopedValueRollback>

namespace parlor::app {
namespace {

constexpr int chatsFoundAtOnce = 50;

bool isSameRow(const ChatEntry& a, const ChatEntry& b) {
    return a.chat == b.chat;
}

QDate dayOf(const ChatEntry& entry) {
    return QDateTime::fromMSecsSinceEpoch(entry.updated).date();
}

} // namespace

ChatList::ChatList(ChatStore& store, Chat& chat)
    : store_(store), chat_(chat), tidying_(store, chat), exporter_(store, chat), transfers_(store),
      problem_(store.openingProblem()) {
    connect(&store, &ChatStore::listChanged, this, &ChatList::reload);
    connect(&chat, &Chat::projectChanged, this, [this] {
        if (std::exchange(project_, chat_.project()) != chat_.project() && !search_ && !showsArchive_)
            reloadFromTop();
    });
    connect(&chat, &Chat::switched, this, [this] {
        setFoundText({});
        setNotice({});
        // What is wrong with the file of the chats is so in every one.
        if (problem_ != store_.openingProblem())
            setProblem({});
    });
    connect(&exporter_, &ChatExporter::started, this, [this] { setNotice(tr("Exporting the chat…")); });
    connect(&exporter_, &ChatExporter::ended, this, [this](const QString& path, const QString& problem) {
        setNotice(problem.isEmpty() ? tr("The chat was exported to %1").arg(path) : QString());
        setProblem(problem);
    });
    connect(&transfers_, &Transfers::broughtOne, this, [this](ChatId brought) {
        setQuery({});
        chat_.open(brought);
    });
    connect(chat.removal(), &MessageRemoval::emptying, this,
            [this](ChatId emptied) { tidying_.remove({{emptied, store_.titleOf(emptied)}}); });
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
    case MarkedTitle:
        return entries_[row].markedTitle;
    case Whereabouts:
        return search_ || showsArchive_ ? whereaboutsOf(entries_[row]) : QString();
    case Selected:
        return selected_.contains(entries_[row].chat);
    case Excerpt:
        return entries_[row].excerpt;
    case Heading:
        return row == 0 || groupOf(row) != groupOf(row - 1) ? groupOf(row) : QString();
    default:
        return {};
    }
}

QHash<int, QByteArray> ChatList::roleNames() const {
    return {{Title, "title"},     {MarkedTitle, "markedTitle"}, {Excerpt, "excerpt"}, {Whereabouts, "whereabouts"},
            {Heading, "heading"}, {Selected, "selected"}};
}

bool ChatList::canFetchMore(const QModelIndex& parent) const {
    return !parent.isValid() && search_ && !search_->isDone();
}

void ChatList::fetchMore(const QModelIndex& parent) {
    if (search_ && canFetchMore(parent) && !isShowing_)
        show(entries_ + search_->next(chatsFoundAtOnce));
}

QString ChatList::groupOf(int row) const {
    if (search_)
        return !search_->isDone() ? tr("%L1 chats, and more as you scroll").arg(rowCount())
               : rowCount() == 1  ? tr("1 chat")
                                  : tr("%L1 chats").arg(rowCount());
    if (entries_[row].pinned && !showsArchive_)
        return tr("Pinned");
    const QDate day = dayOf(entries_[row]);
    const QDate today = QDate::currentDate();
    if (day.daysTo(today) <= 1)
        return day.daysTo(today) == 1 ? tr("Yesterday") : tr("Today");
    if (day.daysTo(today) <= 7)
        return tr("Past week");
    const QString month = QLocale().standaloneMonthName(day.month());
    return day.year() == today.year() ? month : tr("%1 %2", "a month and a year").arg(month).arg(day.year());
}

QString ChatList::whereaboutsOf(const ChatEntry& entry) const {
    QStringList facts{search_ ? QLocale().toString(dayOf(entry), tr("d MMM yyyy")) : QString(),
                      store_.projects().find(entry.project).name,
                      search_ && entry.archived ? tr("Archived") : QString()};
    facts.removeAll(QString());
    return facts.join(" · ");
}

void ChatList::reload() {
    if (query_.isEmpty()) {
        search_.reset();
        show(showsArchive_ ? store_.listArchive() : store_.list(chat_.project()));
    } else {
        show(search_.emplace(store_.startSearch(query_)).next(std::max(rowCount(), chatsFoundAtOnce)));
    }
}

void ChatList::reloadFromTop() {
    search_.reset();
    show({});
    reload();
}

/// Replaces only the rows that differ, so that the view keeps its place.
void ChatList::show(const QList<ChatEntry>& fresh) {
    const QScopedValueRollback showing(isShowing_, true);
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
    const QList<ChatId> ids = selected_.isEmpty() ? QList<ChatId>() : idsOf(entries_);
    select(QSet(ids.begin(), ids.end()) & selected_);
    emit openRowChanged();
}

int ChatList::openRow() const {
    const int row = rowOf(chat_.id());
    return row < rowCount() ? row : -1;
}

int ChatList::rowOf(qint64 chat) const {
    return static_cast<int>(std::ranges::find(entries_, chat, &ChatEntry::chat) - entries_.begin());
}

void ChatList::open(int row) {
    if (!hasIndex(row, 0))
        return;
    const ChatEntry entry = entries_[row];
    anchor_ = entry.chat;
    setFoundText({});
    chat_.open(entry.chat, entry.message);
    setFoundText(entry.match);
}

void ChatList::setFoundText(const QString& text) {
    if (std::exchange(foundText_, text) != text)
        emit foundTextChanged();
}

void ChatList::rename(int row, const QString& title) {
    if (hasIndex(row, 0) && !title.simplified().isEmpty())
        store_.rename(entries_[row].chat, title.simplified());
}

void ChatList::toggleSelected(int row) {
    if (!hasIndex(row, 0))
        return;
    anchor_ = chatAt(row);
    select(selected_.contains(anchor_) ? selected_ - QSet{anchor_} : selected_ + QSet{anchor_});
}

void ChatList::selectUpTo(int row, int start) {
    if (const auto anchor = std::ranges::find(entries_, anchor_, &ChatEntry::chat);
        anchor != entries_.end() && (start < 0 || !selected_.isEmpty()))
        start = static_cast<int>(anchor - entries_.begin());
    else if (start < 0)
        start = row;
    anchor_ = chatAt(start);
    const QList<ChatId> range = idsOf(entries_.mid(std::min(row, start), std::abs(row - start) + 1));
    select({range.begin(), range.end()});
}

void ChatList::selectAll() {
    if (search_)
        show(entries_ + search_->next(INT_MAX));
    const QList<ChatId> all = idsOf(entries_);
    select({all.begin(), all.end()});
}

/// Has every row drawn again.
void ChatList::select(QSet<ChatId> chats) {
    selected_ = std::move(chats);
    if (!entries_.isEmpty())
        emit dataChanged(index(0), index(rowCount() - 1));
    emit selectionChanged();
}

QList<ChatEntry> ChatList::targetsOf(int row) const {
    if (row >= 0 && !selected_.contains(chatAt(row)))
        return entries_.mid(row, 1);
    QList<ChatEntry> targets = entries_;
    targets.removeIf([this](const ChatEntry& entry) { return !selected_.contains(entry.chat); });
    return targets;
}

QList<ChatEntry> ChatList::takeTargetsOf(int row) {
    QList<ChatEntry> targets = targetsOf(row);
    if (row < 0 || selected_.contains(chatAt(row)))
        clearSelection();
    return targets;
}

void ChatList::setPinned(int row, bool pinned) {
    store_.setPinned(idsOf(takeTargetsOf(row)), pinned);
}

QVariantMap ChatList::describeTargets(int row) const {
    const QList<ChatEntry> targets = targetsOf(row);
    const ProjectId project = targets.value(0).project;
    return {{"count", targets.size()},
            {"pinned", std::ranges::all_of(targets, &ChatEntry::pinned)},
            {"archived", std::ranges::all_of(targets, &ChatEntry::archived)},
            {"project", std::ranges::count(targets, project, &ChatEntry::project) == targets.size() ? project : -1}};
}

bool ChatList::mayQuit() {
    if (!store_.wouldLoseText() || std::exchange(hasWarnedOfQuitting_, true))
        return true;
    setProblem(tr("Some of what you see is not saved, and would be lost. Export the chats that you need, or quit "
                  "again to leave without it."));
    return false;
}

void ChatList::importFile(const QString& path) {
    transfers_.importFrom(path, chat_.project());
}

void ChatList::setQuery(const QString& query) {
    if (std::exchange(query_, query.trimmed()) == query.trimmed())
        return;
    setFoundText({});
    reloadFromTop();
    emit queryChanged();
}

void ChatList::setShowsArchive(bool shows) {
    if (std::exchange(showsArchive_, shows) == shows)
        return;
    reloadFromTop();
    emit showsArchiveChanged();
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
