#include "app/database/sql_connection.h"

#include <QUuid>

namespace parlor::app {
namespace {

/// SQLite's own error codes are numbers.
constexpr auto refusalCode = "refused";
constexpr int fullCode = 13;

} // namespace

SqlConnection::SqlConnection(const QString& name)
    : database_(QSqlDatabase::addDatabase("QSQLITE", QUuid::createUuid().toString())) {
    database_.setDatabaseName(name);
    // The window stands still while it waits for another program's lock.
    database_.setConnectOptions("QSQLITE_OPEN_URI;QSQLITE_BUSY_TIMEOUT=250");
    if (!database_.open())
        error_ = database_.lastError();
    // Temporary files would put the chats outside the user's folder, and fail when the disk is full.
    run("PRAGMA temp_store = MEMORY");
}

SqlConnection::~SqlConnection() {
    const QString name = std::exchange(database_, {}).connectionName();
    QSqlDatabase::removeDatabase(name);
}

QSqlQuery SqlConnection::run(const QString& statement, const QVariantList& values) {
    QSqlQuery query(database_);
    query.setForwardOnly(true);
    if (hasFailed())
        return query;
    if (query.prepare(statement)) {
        for (const QVariant& value : values)
            query.addBindValue(value);
        if (query.exec())
            return query;
    }
    error_ = query.lastError();
    return query;
}

QVariant SqlConnection::valueOf(const QString& statement, const QVariantList& values) {
    QSqlQuery row = run(statement, values);
    return row.next() ? row.value(0) : QVariant();
}

void SqlConnection::refuse(const QString& reason) {
    error_ = QSqlError({}, reason, QSqlError::ConnectionError, refusalCode);
}

void SqlConnection::failForRoom(const QString& reason) {
    error_ = QSqlError({}, reason, QSqlError::ConnectionError, QString::number(fullCode));
}

QSqlError SqlConnection::recover() {
    database_.rollback();
    return std::exchange(error_, {});
}

QString sqlListOf(const QList<qint64>& ids) {
    QStringList numbers;
    for (const qint64 id : ids)
        numbers << QString::number(id);
    return u'(' + numbers.join(u',') + u')';
}

SqlFault faultOf(const QSqlError& error) {
    constexpr int inputOutput = 10;
    constexpr int corrupt = 11;
    constexpr int notADatabase = 26;
    if (error.nativeErrorCode() == refusalCode)
        return SqlFault::Refused;
    switch (error.nativeErrorCode().toInt() & 0xFF) {
    case corrupt:
    case notADatabase:
        return SqlFault::Damaged;
    case fullCode:
    case inputOutput: // As for a full quota.
        return SqlFault::NoRoom;
    default:
        return SqlFault::Other;
    }
}

} // namespace parlor::app
