#include "app/database/chat_database.h"

#include <QFileInfo>
#include <QStorageInfo>

namespace parlor::app {
namespace {

/// Held changes name their rows by id, so they fit only a database that would give out the same ones.
QString lastIdsOf(SqlConnection& connection) {
    return connection.valueOf("SELECT group_concat(seq) FROM sqlite_sequence").toString();
}

/// SQLite has vaguer messages for a full or a read-only disk.
QString causeOf(const QSqlError& error, const QString& file) {
    constexpr qint64 hardlyAnything = 1 << 20;
    const bool isFull =
        faultOf(error) == SqlFault::NoRoom && QStorageInfo(QFileInfo(file).path()).bytesAvailable() < hardlyAnything;
    if (isFull)
        return ChatDatabase::tr("the disk is full");
    const QFileInfo folder(QFileInfo(file).path());
    const bool isReadOnly = error.isValid() && folder.exists() && !folder.isWritable();
    return isReadOnly ? ChatDatabase::tr("its folder is read-only") : error.databaseText();
}

} // namespace

ChatDatabase::ChatDatabase(const QString& file) : file_(QFileInfo(file).absoluteFilePath()) {
    retryTimer_.setInterval(std::chrono::seconds(2));
    connect(&retryTimer_, &QTimer::timeout, this, &ChatDatabase::saveHeld);
    open();
}

ChatDatabase::~ChatDatabase() {
    disconnect();
    saveHeld();
}

void ChatDatabase::open() {
    const bool wasDamaged = file_.isKnownToBeDamaged();
    if (!wasDamaged)
        connection_ = file_.open();
    if (wasDamaged || faultOf(connection_->error()) == SqlFault::Damaged) {
        // Windows moves no file that is open.
        connection_.reset();
        const QString aside = file_.setAside();
        if (aside.isEmpty()) {
            standIn(QSqlError({}, tr("it is damaged, and could not be moved"), QSqlError::ConnectionError));
            canReturnToFile_ = false;
            return;
        }
        openingProblem_ =
            tr("The file of your chats was damaged, so Parlor has started a new one. The old one is kept as %1.")
                .arg(aside);
        connection_ = file_.open();
    }
    if (connection_->hasFailed())
        standIn(QSqlError(connection_->error()));
}

/// Goes on in memory: with a copy of the file if it can be read, or else with no chats.
void ChatDatabase::standIn(const QSqlError& cause) {
    isInMemory_ = true;
    connection_.reset();
    if (faultOf(cause) != SqlFault::Refused)
        connection_ = file_.copyToMemory();
    canReturnToFile_ = connection_ && !connection_->hasFailed();
    if (canReturnToFile_) {
        copiedIds_ = lastIdsOf(*connection_);
        noteFailure(cause);
        return;
    }
    openingProblem_ = tr("%1 could not be opened: %2. New chats will be lost when you quit, unless you export them.")
                          .arg(file_.path(), cause.databaseText());
    connection_ = DatabaseFile::emptyInMemory();
}

bool ChatDatabase::holds(const QString& subject) const {
    return std::ranges::any_of(held_, [&](const Change& change) { return change.subject.startsWith(subject); });
}

QSqlQuery ChatDatabase::run(const QString& statement, const QVariantList& values) {
    QSqlQuery query = connection_->run(statement, values);
    if (recording_ != nullptr) {
        recording_->statements.append({statement, values});
    } else if (connection_->hasFailed()) {
        const QString cause = connection_->error().databaseText();
        holdAfterFailure();
        emit failed(tr("Your chats could not be read from %1: %2.").arg(file_.path(), cause));
    }
    return query;
}

bool ChatDatabase::transact(const QString& subject, const std::function<void()>& work) {
    const bool lacksRoom = isInMemory_ && !returnToFile() && faultOf(lastFailure_) == SqlFault::NoRoom;
    if (!lacksRoom) {
        begin(true);
        const Change change = record(subject, work);
        if (commit()) {
            if (isInMemory_)
                held_ << change;
            return true;
        }
        holdAfterFailure();
    }
    emit failed(tr("Nothing was sent or changed, since it could not be saved in %1: %2.")
                    .arg(file_.path(), causeOf(lastFailure_, file_.path())));
    return false;
}

void ChatDatabase::keep(const QString& subject, const std::function<void()>& work) {
    begin(false);
    const Change change = record(subject, work);
    // While changes are held, only the timer and the user try the disk.
    const bool isDone = isHolding_ ? !connection_->hasFailed() : commit();
    if (isDone && isSaved())
        return;
    held_.removeIf([&](const Change& older) { return older.subject == subject; });
    held_ << change;
    if (!isDone)
        holdAfterFailure();
}

void ChatDatabase::keep(const QString& subject, const QString& statement, const QVariantList& values) {
    keep(subject, [&] { run(statement, values); });
}

bool ChatDatabase::saveHeld() {
    if (isInMemory_)
        return returnToFile();
    if (!held_.isEmpty()) {
        begin(true);
        if (!commit())
            holdAfterFailure();
    }
    return isSaved();
}

QString ChatDatabase::maintain(const std::function<void(SqlConnection&)>& work) {
    if (!isSaved() || isDamaged_)
        return {};
    work(*connection_);
    const QSqlError error = connection_->recover();
    QString cause = causeOf(error, file_.path());
    // The log holds old pages, and after a failure it may hold all the room that was left.
    connection_->run("PRAGMA wal_checkpoint(TRUNCATE)");
    connection_->recover();
    if (faultOf(error) == SqlFault::Damaged)
        noteFailure(error);
    return cause;
}

ChatDatabase::Change ChatDatabase::record(const QString& subject, const std::function<void()>& work) {
    Change change{subject};
    recording_ = &change;
    work();
    recording_ = nullptr;
    return change;
}

/// Afterwards a transaction is open, and has the held changes.
void ChatDatabase::begin(bool synced) {
    if (isHolding_)
        return;
    const bool hasHeld = !isInMemory_ && !held_.isEmpty();
    connection_->run(synced || hasHeld ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    // Held changes must stay in memory, however large.
    connection_->run(hasHeld ? "PRAGMA cache_spill = OFF" : "PRAGMA cache_spill = ON");
    connection_->run("BEGIN");
    if (hasHeld)
        replayHeld(*connection_);
}

bool ChatDatabase::commit() {
    connection_->run("COMMIT");
    if (connection_->hasFailed())
        return false;
    isHolding_ = false;
    if (!isInMemory_) {
        held_.clear();
        setSavingProblem({});
    }
    return true;
}

void ChatDatabase::holdAfterFailure() {
    isHolding_ = false;
    const QSqlError error = connection_->recover();
    if (!isInMemory_ && !held_.isEmpty()) {
        begin(true);
        isHolding_ = !connection_->hasFailed();
        if (!isHolding_)
            connection_->recover();
    }
    noteFailure(error);
}

void ChatDatabase::replayHeld(SqlConnection& connection) const {
    for (const Change& change : held_)
        for (const Statement& statement : change.statements)
            connection.run(statement.text, statement.values);
}

bool ChatDatabase::returnToFile() {
    if (!canReturnToFile_)
        return false;
    std::unique_ptr<SqlConnection> file = file_.open();
    file->run("PRAGMA synchronous = FULL");
    file->run("BEGIN IMMEDIATE");
    if (lastIdsOf(*file) != copiedIds_ && !file->hasFailed()) {
        canReturnToFile_ = false;
        lastFailure_ = {};
        setSavingProblem(tr("%1 has other chats than Parlor could read as it started. Export any new chat that you "
                            "need, and start Parlor again.")
                             .arg(file_.path()));
        return false;
    }
    replayHeld(*file);
    file->run("COMMIT");
    if (file->hasFailed()) {
        noteFailure(file->error());
        return false;
    }
    connection_ = std::move(file);
    isInMemory_ = false;
    held_.clear();
    setSavingProblem({});
    return true;
}

void ChatDatabase::noteFailure(const QSqlError& error) {
    lastFailure_ = error;
    if (faultOf(error) == SqlFault::Damaged && !std::exchange(isDamaged_, true)) {
        file_.noteDamage();
        canReturnToFile_ = false;
        if (!isInMemory_) {
            isHolding_ = false;
            connection_->recover();
            connection_->run("PRAGMA query_only = ON");
        }
    }
    if (isDamaged_)
        setSavingProblem(tr("%1 is damaged, and nothing more can be saved in it. Export the chats that you need: the "
                            "next start sets it aside.")
                             .arg(file_.path()));
    else if (!isSaved())
        setSavingProblem(tr("Your chats cannot be saved in %1: %2. Parlor keeps what you see and tries again. Until "
                            "then, you can export a chat to another disk.")
                             .arg(file_.path(), causeOf(error, file_.path())));
}

void ChatDatabase::setSavingProblem(const QString& problem) {
    if (problem.isEmpty() || isDamaged_)
        retryTimer_.stop();
    else if (!retryTimer_.isActive())
        retryTimer_.start();
    if (std::exchange(savingProblem_, problem) != problem)
        emit savingProblemChanged();
}

} // namespace parlor::app
