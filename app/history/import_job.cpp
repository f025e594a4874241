#include "app/history/import_job.h"

#include "app/history/read_history.h"

#include <QLocale>

namespace parlor::app {
namespace {

/// A batch of this weight holds the GUI thread for a frame or two.
constexpr qint64 batchWeight = 120'000;
constexpr int longestBatchWaitMs = 500;
constexpr int announcementMs = 2000;

/// What it costs to store, counted in characters of text.
qint64 weightOf(const Conversation& chat) {
    constexpr qint64 rowWeight = 1000;
    constexpr qint64 unindexedShare = 8;
    qint64 weight = rowWeight;
    for (const auto& [id, message] : chat.messages()) {
        weight += rowWeight + message.length();
        for (const Attachment& file : message.attachments())
            weight += (file.text.size() + file.picture.bytes().size()) / unindexedShare;
    }
    return weight;
}

} // namespace

void ImportJob::run(const std::stop_token& stop) {
    sinceBatch_.start();
    try {
        readHistory(path(), *this, leftOut(), stop);
    } catch (const Cancelled&) {
        throw;
    } catch (const Error&) {
        // A file that is cut short still gives the chats before the cut.
        storeBatch();
        throw;
    }
    isOneChat_ = chatsRead_ == 1 && leftOut().count(LeftOut::UnreadableChat) == 0;
    if (isOneChat_ && batch_.first().project == 0)
        batch_.first().project = into_;
    storeBatch();
}

void ImportJob::takeChat(Conversation chat) {
    const qint64 weight = weightOf(chat);
    if (batchWeight_ + weight > batchWeight || sinceBatch_.hasExpired(longestBatchWaitMs))
        storeBatch();
    batch_ << std::move(chat);
    batchWeight_ += weight;
    ++chatsRead_;
}

void ImportJob::storeBatch() {
    if (batch_.isEmpty())
        return;
    useStore([this](ChatStore& store) {
        for (const Brought& brought : store.bring(batch_)) {
            ++(brought.isNew ? newChats_ : brought.messages > 0 ? grownChats_ : knownChats_);
            lastChat_ = brought.chat;
        }
        if (!sinceAnnouncement_.isValid()) {
            sinceAnnouncement_.start();
        } else if (sinceAnnouncement_.hasExpired(announcementMs)) {
            store.announce();
            sinceAnnouncement_.start();
        }
    });
    batch_.clear();
    batchWeight_ = 0;
    sinceBatch_.start();
}

ProjectId ImportJob::takeProject(const Project& project) {
    ProjectId id = 0;
    useStore([&](ChatStore& store) {
        const qsizetype before = store.projects().all().size();
        id = store.projects().bring(project);
        newProjects_ += store.projects().all().size() - before;
    });
    return id;
}

void ImportJob::takeUnsent(const ChatMessage& unsent) {
    if (unsent.isBlank())
        return;
    bool isKept = true;
    useStore([&](ChatStore& store) {
        if (const ChatMessage own = store.loadNew().unsent; !own.isBlank()) {
            isKept = own.text() == unsent.text();
            return;
        }
        store.bringUnsent(unsent);
    });
    if (!isKept)
        leftOut().add(LeftOut::OtherData, tr("The new chat's unsent message, since you have begun another"));
}

QString ImportJob::status() const {
    const qint64 chats = newChats_ + grownChats_ + knownChats_;
    return chats < 2 ? tr("Importing %1…").arg(fileName())
                     : tr("Importing %1: %2 chats so far…").arg(fileName(), QLocale().toString(chats));
}

QString ImportJob::summary() const {
    QStringList counts;
    const auto add = [&](qint64 count, const QString& one, const QString& many) {
        if (count > 0)
            counts << (count == 1 ? one : many.arg(count));
    };
    add(newChats_, tr("1 new chat"), tr("%L1 new chats"));
    add(grownChats_, tr("1 chat with new messages"), tr("%L1 chats with new messages"));
    add(knownChats_, tr("1 chat that was here already"), tr("%L1 chats that were here already"));
    add(newProjects_, tr("1 new project"), tr("%L1 new projects"));
    return tr("%1: %2.").arg(fileName(), counts.isEmpty() ? tr("nothing was added") : counts.join(", "));
}

TransferJob::Outcome ImportJob::outcome() const {
    const bool gaveSome = lastChat_ != 0 || newProjects_ > 0;
    if (wasStopped())
        return {withLeftOut(summary() + u' ' + tr("You stopped the import. Import it again for the rest."))};
    if (!failure().isEmpty())
        return {withLeftOut(gaveSome ? summary() : QString()),
                (gaveSome ? tr("Only a part of %1 could be imported. %2") : tr("%1 could not be imported. %2"))
                    .arg(fileName(), failure())};
    if (!gaveSome && leftOut().count(LeftOut::UnreadableChat) > 0)
        return {withLeftOut({}), tr("%1 could not be imported.").arg(fileName())};
    // A lone chat is opened, which says enough.
    const bool isPlain = isOneChat_ && newChats_ == 1 && newProjects_ == 0;
    return {isPlain && withLeftOut({}).isEmpty() ? QString() : withLeftOut(summary()), {}, isOneChat_ ? lastChat_ : 0};
}

} // namespace parlor::app
