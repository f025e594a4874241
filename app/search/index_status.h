#pragma once

#include <QList>
#include <QString>

namespace parlor::app {

/// A file that is not searched, or not all of it.
struct FileProblem {
    QString name;
    QString reason;
    bool isPartial = false;

    bool operator==(const FileProblem&) const = default;
};

struct IndexStatus {
    static constexpr qsizetype mostProblems = 200;

    qint64 files = 0; ///< That have been read.
    qint64 failedFiles = 0;
    qint64 unreadFiles = 0;
    qint64 passages = 0;
    qint64 embeddedPassages = 0;
    qint64 unlistedProblems = 0;
    QList<FileProblem> problems = {}; ///< The first few.
    bool isWorking = false;
    QString failure = {}; ///< Why the work has stopped.
};

} // namespace parlor::app
