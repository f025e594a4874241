#pragma once

#include "app/documents/folder.h"
#include "app/search/passage_index.h"

#include <QCoreApplication>

namespace parlor {
class Embedder;
}

namespace parlor::app {

/// Keeps an index in step with a project's sources or a chat's long attachments, a little at a time. It throws
/// IndexFaults, and Cancelled on request.
class Collection {
    Q_DECLARE_TR_FUNCTIONS(Collection)

public:
    static constexpr qsizetype mostFiles = 50'000;

    /// As for PassageIndex.
    explicit Collection(const QString& path) : path_(path), index_(path) {}

    /// Removes the files that are gone, and notes those that are new or have changed. Returns whether any had gone.
    bool follow(const QStringList& sources, const std::stop_token& stop);
    /// Takes these in place of any others. A reply has room for `tokens` of them.
    void follow(const Attachments& documents, int tokens, const CountTokens& count);

    /// Reads a file or, once all are read, embeds a few passages. Returns false if there was nothing to do.
    bool advance(const std::function<Embedder*()>& embedder, const std::stop_token& stop);

    bool hasUnreadFiles() const { return !unread_.isEmpty(); }
    PassageIndex& index() { return index_; }
    IndexStatus status();

private:
    void readNext(const std::stop_token& stop);
    void checkRoom() const;

    QString path_;
    PassageIndex index_;
    QList<FolderEntry> unread_; ///< The next is the last.
    QList<FileProblem> sourceProblems_;
};

} // namespace parlor::app
