#include "app/history/export_job.h"

#include "app/history/chat_archive.h"

namespace parlor::app {

void ExportJob::run(const std::stop_token& /*stop*/) {
    ArchiveContents contents;
    QList<ChatId> ids;
    useStore([&](ChatStore& store) {
        ids = store.allChats();
        contents.projects = store.projects().all();
        contents.unsent = store.loadNew().unsent;
    });
    // Chats of the same date then come back in the same order.
    std::ranges::sort(ids);
    projects_ = contents.projects.size();
    contents.chats = ids.size();
    contents.chatAt = [&](qsizetype place) {
        std::optional<Conversation> chat;
        useStore([&](ChatStore& store) { chat = store.load(ids[place]); });
        chats_ += chat ? 1 : 0;
        setProgress(static_cast<double>(place + 1) / static_cast<double>(ids.size()));
        return chat;
    };
    writeChatArchive(path(), contents, leftOut());
}

TransferJob::Outcome ExportJob::outcome() const {
    if (wasStopped())
        return {tr("You stopped the export, and %1 was not written.").arg(fileName())};
    if (!failure().isEmpty())
        return {{}, tr("The archive could not be saved. %1").arg(failure())};
    QString counts = chats_ == 1 ? tr("1 chat") : tr("%L1 chats").arg(chats_);
    if (projects_ > 0)
        counts = tr("%1 and %2").arg(counts, projects_ == 1 ? tr("1 project") : tr("%L1 projects").arg(projects_));
    return {withLeftOut(tr("Saved %1 as %2.").arg(counts, path()))};
}

} // namespace parlor::app
