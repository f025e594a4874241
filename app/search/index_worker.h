#pragma once

#include "app/search/collection.h"
#include "app/search/search_request.h"
#include "engine/session/embedder.h"

#include <QElapsedTimer>

#include <list>

namespace parlor::app {

/// What the Indexer's thread does: it has the embedding model, and the collections that have work left.
class IndexWorker {
    Q_DECLARE_TR_FUNCTIONS(IndexWorker)

public:
    using Report = std::function<void(ProjectId, const IndexStatus&)>;

    explicit IndexWorker(Report report) : report_(std::move(report)) {}

    /// These are as in Indexer.
    void setFolder(const QString& folder) { folder_ = folder; }
    void setEmbedder(const QString& path);
    void follow(const Project& project);
    void forgetProject(ProjectId project);
    void forgetChat(qint64 chat);
    SearchResult search(const SearchRequest& request);

    /// Those that have an index in the folder.
    static QList<ProjectId> projectsIn(const QString& folder);
    static QList<qint64> chatsIn(const QString& folder);

    bool hasWork() const;
    /// Does a little of it, or less if it is stopped.
    void step(const std::stop_token& stop);
    void freeEmbedder() { embedder_.reset(); }

private:
    struct Job {
        QString name;
        Project project = {}; ///< Without an id, it is a chat's.
        std::unique_ptr<Collection> collection = {};
        bool isInMemory = false;
        bool isScanDue = false;
        bool isErasureDue = true; ///< At first for what an earlier run may have left.
        bool isDone = false;
        QElapsedTimer sinceReport = {};
    };

    Job& bringForward(const QString& name);
    void forget(const QString& name);
    QString pathOf(const Job& job) const;
    void withRepairs(Job& job, const std::function<void(Collection&)>& work);
    bool advance(Job& job, const std::stop_token& stop);
    Embedder* embedderFor(PassageIndex& index);
    void dropEmbedder(const Error& cause);
    QList<Passage> searchIn(Job& job, const SearchRequest& request, QStringList& notices);
    QString catchUp(Job& job, const std::stop_token& stop);
    std::vector<float> vectorOf(const SearchRequest& request, PassageIndex& index);
    void report(Job& job, const QString& failure = {});

    Report report_;
    QString folder_;
    QString embedderPath_;
    QString embedderProblem_;
    std::unique_ptr<Embedder> embedder_;
    std::list<Job> jobs_; ///< The latest that was wanted comes first.
};

} // namespace parlor::app
