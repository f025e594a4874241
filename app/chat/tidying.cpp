#include "app/chat/tidying.h"

#include "app/chat/chat.h"

namespace parlor::app {
namespace {

QString describeChats(const QList<ChatEntry>& chats) {
    return chats.size() == 1 ? Tidying::tr("“%1”").arg(chats.first().title)
                             : Tidying::tr("%L1 chats").arg(chats.size());
}

} // namespace

void Tidying::setArchived(QList<ChatEntry> chats, bool archived) {
    chats.removeIf([&](const ChatEntry& entry) { return entry.archived == archived; });
    if (chats.isEmpty())
        return;
    const QList<ChatId> ids = idsOf(chats);
    const ChatId left = archived && ids.contains(chat_.id()) ? chat_.id() : 0;
    if (left != 0)
        chat_.startNew();
    store_.setArchived(ids, archived);
    note({(archived ? tr("Archived %1") : tr("Unarchived %1")).arg(describeChats(chats)), [=, this] {
              store_.setArchived(ids, !archived);
              if (left != 0)
                  chat_.open(left);
          }});
}

void Tidying::moveToProject(QList<ChatEntry> chats, ProjectId project) {
    chats.removeIf([&](const ChatEntry& entry) { return entry.project == project; });
    if (chats.isEmpty())
        return;
    QMap<ProjectId, QList<ChatId>> homes;
    for (const ChatEntry& entry : std::as_const(chats))
        homes[entry.project] << entry.chat;
    chat_.moveToProject(idsOf(chats), project);
    note({project == 0 ? tr("Took %1 out of the project").arg(describeChats(chats))
                       : tr("Moved %1 to %2").arg(describeChats(chats), store_.projects().find(project).name),
          [this, homes] {
              for (const auto& [home, ids] : homes.asKeyValueRange())
                  chat_.moveToProject(ids, home);
          }});
}

void Tidying::remove(const QList<ChatEntry>& chats) {
    if (chats.isEmpty())
        return;
    const QList<ChatId> ids = idsOf(chats);
    const ChatId shownAgain = ids.contains(chat_.id()) ? chat_.id() : 0;
    for (const ChatId chat : ids)
        chat_.abandon(chat);
    store_.setDeleted(ids, true);
    note({tr("Deleted %1").arg(describeChats(chats)), [=, this] {
              store_.setDeleted(ids, false);
              if (shownAgain != 0)
                  chat_.open(shownAgain);
          }});
}

void Tidying::undo() {
    if (deeds_.isEmpty())
        return;
    deeds_.takeLast().undo();
    lastDeed_ = deeds_.isEmpty() ? QString() : deeds_.last().text;
    emit changed();
}

void Tidying::note(Deed deed) {
    lastDeed_ = deeds_.emplace_back(std::move(deed)).text;
    emit changed();
}

} // namespace parlor::app
