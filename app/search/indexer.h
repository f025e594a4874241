#pragma once

#include "app/scheduler/inbox.h"
#include "app/search/index_status.h"
#include "app/search/search_request.h"

#include <QFuture>
#include <QObject>

class QThread;

namespace parlor::app {

class ChatStore;
class IndexWorker;

/// Indexes and searches projects and long attachments on a thread of its own. Every call returns at once.
class Indexer : public QObject {
    Q_OBJECT

public:
    /// Indexing waits while `isEngineBusy`, which its thread calls, says so.
    explicit Indexer(std::function<bool()> isEngineBusy);
    ~Indexer() override;

    /// Where the indexes are kept. Without one, they are in memory. Those of what the store lacks are deleted.
    void setFolder(const QString& folder, ChatStore& store);
    /// The path of an embedding model. Without one, words alone serve.
    void setEmbedder(const QString& path);
    QString embedder() const { return embedder_; }

    /// Brings the project's index in step with its sources.
    void follow(const Project& project);
    /// These two delete an index.
    void forgetProject(ProjectId project);
    void forgetChat(qint64 chat);

    /// It goes before any indexing.
    QFuture<SearchResult> search(SearchRequest request);

signals:
    void embedderChanged();
    void progressed(parlor::app::ProjectId project, const parlor::app::IndexStatus& status);

private:
    void work(const std::function<bool()>& isEngineBusy);

    Inbox inbox_;
    IndexWorker* worker_ = nullptr; ///< Only the thread uses it, and it is null once that should end.
    QString embedder_;
    std::unique_ptr<QThread> thread_;
};

} // namespace parlor::app
