#include "app/search/index_worker.h"

#include "app/message/conversation.h"
#include "app/search/question_vector.h"
#include "app/storage/paths.h"

#include <QDir>
#include <QScopeGuard>

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <thread>

namespace parlor::app {
namespace {

/// How long a question waits for an index that is behind. It was sent with its attachment, while a project goes on
/// in the background and may need hours.
constexpr std::chrono::seconds patienceForAttachments(20);
constexpr std::chrono::seconds patienceForProjects(2);

QString indexOfProject(ProjectId project) {
    return QString("project-%1").arg(project);
}

QString indexOfChat(qint64 chat) {
    return QString("chat-%1").arg(chat);
}

QList<qint64> idsOfIndexes(const QString& folder, const QString& kind) {
    QList<qint64> ids;
    for (const QFileInfo& file : QDir(folder).entryInfoList({kind + "-*.sqlite"}, QDir::Files))
        ids << file.baseName().section(u'-', 1).toLongLong();
    return ids;
}

/// A token that stops after some time, or with another.
class Deadline {
public:
    Deadline(std::chrono::seconds time, const std::stop_token& other)
        : follower_(other, [this] { source_.request_stop(); }), timer_([this, time](const std::stop_token& ended) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, ended, time, [] { return false; });
              source_.request_stop();
          }) {}

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::stop_callback<std::function<void()>> follower_;
    std::jthread timer_;
};

} // namespace

QList<ProjectId> IndexWorker::projectsIn(const QString& folder) {
    return idsOfIndexes(folder, "project");
}

QList<qint64> IndexWorker::chatsIn(const QString& folder) {
    return idsOfIndexes(folder, "chat");
}

void IndexWorker::setEmbedder(const QString& path) {
    embedderPath_ = path;
    embedderProblem_.clear();
    embedder_.reset();
    for (Job& job : jobs_)
        job.isDone = job.isDone && job.project.id == 0;
}

void IndexWorker::follow(const Project& project) {
    Job& job = bringForward(indexOfProject(project.id));
    job.project = project;
    job.isScanDue = true;
}

void IndexWorker::forgetProject(ProjectId project) {
    forget(indexOfProject(project));
}

void IndexWorker::forgetChat(qint64 chat) {
    forget(indexOfChat(chat));
}

void IndexWorker::forget(const QString& name) {
    jobs_.remove_if([&](const Job& job) { return job.name == name; });
    if (!folder_.isEmpty())
        PassageIndex::deleteFile(pathOf({name}));
}

IndexWorker::Job& IndexWorker::bringForward(const QString& name) {
    if (const auto known = std::ranges::find(jobs_, name, &Job::name); known != jobs_.end())
        jobs_.splice(jobs_.begin(), jobs_, known);
    else
        jobs_.push_front({.name = name, .isInMemory = folder_.isEmpty() || name == indexOfChat(temporaryChat)});
    jobs_.front().isDone = false;
    return jobs_.front();
}

QString IndexWorker::pathOf(const Job& job) const {
    return job.isInMemory ? QString() : folder_ + u'/' + job.name + ".sqlite";
}

/// A damaged index is made again. A chat's is small, so it can also do without the disk.
void IndexWorker::withRepairs(Job& job, const std::function<void(Collection&)>& work) {
    for (int repairs = 0;; ++repairs)
        try {
            if (!job.collection) {
                if (!job.isInMemory)
                    QDir().mkpath(folder_);
                job.collection = std::make_unique<Collection>(pathOf(job));
                job.isScanDue = job.project.id != 0;
            }
            work(*job.collection);
            return;
        } catch (const IndexFault& fault) {
            spdlog::warn("The index {} failed: {}", job.name.toStdString(), fault.what());
            job.collection.reset();
            if (repairs == 2 || job.isInMemory || (!fault.isDamage() && job.project.id != 0))
                throw;
            if (fault.isDamage())
                PassageIndex::deleteFile(pathOf(job));
            else
                job.isInMemory = true;
        }
}

bool IndexWorker::hasWork() const {
    return !std::ranges::all_of(jobs_, &Job::isDone);
}

void IndexWorker::step(const std::stop_token& stop) {
    Job& job = *std::ranges::find(jobs_, false, &Job::isDone);
    try {
        withRepairs(job, [&](Collection& collection) {
            if (!job.isScanDue && std::exchange(job.isErasureDue, false))
                collection.index().eraseTraces();
            job.isDone = !advance(job, stop);
            // In a large index, what an edit has replaced waits for the next start, or each edit would take seconds.
            constexpr qint64 mostPassages = 10'000;
            if (job.isDone && collection.status().passages <= mostPassages)
                collection.index().eraseTraces();
            report(job);
        });
    } catch (const Cancelled&) {
        return;
    } catch (const std::exception& error) {
        job.isDone = true;
        report(job, tr("The index cannot be kept in %1: %2.").arg(folder_, QString::fromUtf8(error.what())));
    }
    if (job.isDone && !job.isInMemory)
        job.collection.reset();
}

bool IndexWorker::advance(Job& job, const std::stop_token& stop) {
    if (job.isScanDue) {
        job.isErasureDue |= job.collection->follow(job.project.sources, stop);
        job.isScanDue = false;
        return true;
    }
    PassageIndex& index = job.collection->index();
    try {
        return job.collection->advance([&] { return embedderFor(index); }, stop);
    } catch (const IndexFault&) {
        throw;
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        dropEmbedder(error);
        return embedderProblem_.isEmpty();
    }
}

/// Null if there is none, or it has failed.
Embedder* IndexWorker::embedderFor(PassageIndex& index) {
    if (embedderPath_.isEmpty() || !embedderProblem_.isEmpty())
        return nullptr;
    // One core is left for the window.
    if (!embedder_)
        embedder_ = std::make_unique<Embedder>(EmbedderFile(app::pathOf(embedderPath_)),
                                               EmbedderOptions{.threads = std::max(defaultThreads() - 1, 1)});
    index.useEmbedder(QString::fromStdString(embedder_->info().identity));
    return embedder_.get();
}

void IndexWorker::dropEmbedder(const Error& cause) {
    embedder_.reset();
    // A file that has been replaced is just loaded again.
    if (dynamic_cast<const FileChanged*>(&cause) == nullptr)
        embedderProblem_ = tr("Passages are found by their words alone. %1").arg(QString::fromUtf8(cause.what()));
}

SearchResult IndexWorker::search(const SearchRequest& request) try {
    SearchResult result;
    QList<Passage> passages;
    if (!request.project.sources.isEmpty()) {
        follow(request.project);
        passages = searchIn(jobs_.front(), request, result.notices);
    }
    if (!request.documents.isEmpty()) {
        // The two indexes number their files alike.
        for (Passage& passage : passages)
            passage.document = -passage.document;
        // The chat's own documents win a tie. A message such as "Summarise" is about the ones that it brings.
        const QList<Passage> own = searchIn(bringForward(indexOfChat(request.chat)), request, result.notices);
        passages = own.isEmpty() && request.bringsDocuments ? own : own + passages;
    }
    if (!embedderProblem_.isEmpty())
        result.notices << embedderProblem_;
    std::ranges::stable_sort(passages, std::greater(), &Passage::score);
    result.excerpts = excerptsOf(passages, request.tokens, request.count);
    return result;
} catch (const std::exception& error) {
    return {.error = tr("The documents could not be searched: %1.").arg(QString::fromUtf8(error.what()))};
}

QList<Passage> IndexWorker::searchIn(Job& job, const SearchRequest& request, QStringList& notices) {
    QList<Passage> passages;
    const auto restore = qScopeGuard([this] {
        if (embedder_)
            embedder_->setThreads(std::max(defaultThreads() - 1, 1));
    });
    withRepairs(job, [&](Collection& collection) {
        if (job.project.id == 0)
            collection.follow(request.documents, request.tokens, request.count);
        else
            advance(job, request.stop); // The scan, which no deadline may cut: what is gone must not be cited.
        PassageIndex& index = collection.index();
        const std::vector<float> vector = vectorOf(request, index);
        if (const QString notice = catchUp(job, request.stop); !notice.isEmpty())
            notices << notice;
        passages.clear();
        for (const Hit& hit : index.rank(request.question, vector))
            passages << index.passageOf(hit);
    });
    return passages;
}

/// Does what is worth a question's wait, and returns a notice if that is not all.
QString IndexWorker::catchUp(Job& job, const std::stop_token& stop) {
    constexpr qint64 fewPassages = 64;
    Collection& collection = *job.collection;
    const bool isOfChat = job.project.id == 0;
    const Deadline deadline(isOfChat ? patienceForAttachments : patienceForProjects, stop);
    try {
        while (!deadline.token().stop_requested() && (isOfChat || collection.hasUnreadFiles() || !embedder_ ||
                                                      collection.index().countWithoutVectors() <= fewPassages))
            if (!advance(job, deadline.token()))
                return {};
    } catch (const IndexFault& fault) {
        // On a full disk, what is there can still be searched.
        if (fault.isDamage())
            throw;
    } catch (const Cancelled&) {
        spdlog::info("A search goes on before its index is whole");
    }
    return collection.hasUnreadFiles()
               ? tr("Some of the project's files had not been read yet, and were not searched.")
               : tr("Some passages had not been indexed yet, and were searched by their words alone.");
}

/// Empty without an embedding model. Somebody is waiting, so that has all the cores from here on.
std::vector<float> IndexWorker::vectorOf(const SearchRequest& request, PassageIndex& index) try {
    Embedder* embedder = request.question.trimmed().isEmpty() ? nullptr : embedderFor(index);
    if (embedder == nullptr)
        return {};
    embedder->setThreads(0);
    return questionVector(*embedder, request.question, request.stop);
} catch (const IndexFault&) {
    throw;
} catch (const Cancelled&) {
    throw;
} catch (const Error& error) {
    dropEmbedder(error);
    return {};
}

void IndexWorker::report(Job& job, const QString& failure) {
    constexpr int intervalMs = 250;
    if (job.project.id == 0 || (!job.isDone && job.sinceReport.isValid() && !job.sinceReport.hasExpired(intervalMs)))
        return;
    job.sinceReport.start();
    IndexStatus status = failure.isEmpty() ? job.collection->status() : IndexStatus();
    status.isWorking = !job.isDone;
    status.failure = failure.isEmpty() ? embedderProblem_ : failure;
    report_(job.project.id, status);
}

} // namespace parlor::app
