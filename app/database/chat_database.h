#pragma once

#include "app/database/database_file.h"

#include <QObject>
#include <QTimer>

#include <functional>

namespace parlor::app {

/// Reads and changes the chats' database, and loses no change when the disk fails.
///
/// A change that cannot be written is held: reading sees it, and it is tried again until it is saved. It waits in a
/// transaction that stays open or, where the file could not be opened for writing, in a copy of the file in memory.
class ChatDatabase : public QObject {
    Q_OBJECT

public:
    /// A damaged file is set aside, and one of an unknown version is left alone.
    explicit ChatDatabase(const QString& file);
    ~ChatDatabase() override;

    /// What went wrong as the file was opened, and will not mend; usually empty.
    QString openingProblem() const { return openingProblem_; }
    /// Why changes are being held; usually empty.
    QString savingProblem() const { return savingProblem_; }
    /// Whether all that can be read is in the file.
    bool isSaved() const { return !isInMemory_ && held_.isEmpty(); }
    /// Whether a change whose subject starts so is held.
    bool holds(const QString& subject) const;

    /// Reads, or adds a statement to the change under way. One that fails has no rows.
    QSqlQuery run(const QString& statement, const QVariantList& values = {});

    /// For a change that the user can make again. It is synced to the disk, or else dropped with failed(). Only where
    /// the file is closed to Parlor, and not merely full, is it held.
    bool transact(const QString& subject, const std::function<void()>& work);
    /// For a change that has already happened in the window. It replaces a held one with the same subject.
    void keep(const QString& subject, const std::function<void()>& work);
    void keep(const QString& subject, const QString& statement, const QVariantList& values);

    /// Tries the held changes now. Returns isSaved().
    bool saveHeld();
    /// Runs statements on the file itself, unless anything is held, and empties the log. Returns the cause of a
    /// failure.
    QString maintain(const std::function<void(SqlConnection&)>& work);

signals:
    void failed(const QString& problem);
    void savingProblemChanged();

private:
    struct Statement {
        QString text;
        QVariantList values;
    };

    struct Change {
        QString subject;
        QList<Statement> statements = {};
    };

    void open();
    void standIn(const QSqlError& cause);
    Change record(const QString& subject, const std::function<void()>& work);
    void begin(bool synced);
    bool commit();
    void holdAfterFailure();
    void replayHeld(SqlConnection& connection) const;
    bool returnToFile();
    void noteFailure(const QSqlError& error);
    void setSavingProblem(const QString& problem);

    DatabaseFile file_;
    std::unique_ptr<SqlConnection> connection_;
    bool isInMemory_ = false;
    bool canReturnToFile_ = false; ///< The memory began as a copy of it.
    QString copiedIds_;
    bool isDamaged_ = false;
    bool isHolding_ = false; ///< A transaction with the held changes is open.
    QList<Change> held_;
    Change* recording_ = nullptr;
    QSqlError lastFailure_;
    QTimer retryTimer_;
    QString openingProblem_;
    QString savingProblem_;
};

} // namespace parlor::app
