#pragma once

#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>

namespace parlor::app {

/// A connection to an SQLite database, which remembers its first failure.
class SqlConnection {
public:
    /// Takes a path, or one of SQLite's `file:` addresses.
    explicit SqlConnection(const QString& name);
    ~SqlConnection();
    SqlConnection(const SqlConnection&) = delete;
    SqlConnection& operator=(const SqlConnection&) = delete;

    /// After a failure it runs nothing until `recover`: SQLite may have ended the transaction by itself, and the rest
    /// of its statements would then be kept.
    QSqlQuery run(const QString& statement, const QVariantList& values = {});
    /// The first column of the first row.
    QVariant valueOf(const QString& statement, const QVariantList& values = {});

    /// Makes it fail with a SqlFault::Refused.
    void refuse(const QString& reason);
    /// Likewise with a SqlFault::NoRoom.
    void failForRoom(const QString& reason);

    bool hasFailed() const { return error_.isValid(); }
    const QSqlError& error() const { return error_; }
    /// Rolls back any transaction, and returns the failure, which it then forgets.
    QSqlError recover();

private:
    QSqlDatabase database_;
    QSqlError error_;
};

/// Such as "(1,2,3)", to follow IN.
QString sqlListOf(const QList<qint64>& ids);

/// What an error means for the file.
enum class SqlFault { Damaged, NoRoom, Refused, Other };
SqlFault faultOf(const QSqlError& error);

} // namespace parlor::app
