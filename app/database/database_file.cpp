#include "app/database/database_file.h"

#include "app/database/chat_schema.h"
#include "app/storage/saving.h"
#include "app/system/files.h"
#include "engine/base/system/replace_file.h"

#include <QDateTime>
#include <QDir>
#include <QLocale>
#include <QStorageInfo>
#include <QUrl>
#include <QUuid>

namespace parlor::app {
namespace {

std::unique_ptr<SqlConnection> prepared(std::unique_ptr<SqlConnection> connection) {
    const int version = connection->valueOf("PRAGMA user_version").toInt();
    if (version > chatSchemaVersion)
        connection->refuse(DatabaseFile::tr("it is from a later version of Parlor, and is left alone"));
    else if (version != 0 && version < oldestChatSchemaVersion)
        connection->refuse(DatabaseFile::tr("it is from before the first release of Parlor, and is left alone"));
    for (const char* pragma : {"journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"})
        connection->run(QString("PRAGMA ") + pragma);
    upgradeChatSchema(*connection, version);
    return connection;
}

/// An upgrade is one transaction, whose log may hold every page and a copy of each text. With less room, each try would
/// fill the disk and stall the window before it failed.
void checkRoomForUpgrade(SqlConnection& connection, const QFileInfo& file) {
    const int version = connection.valueOf("PRAGMA user_version").toInt();
    const qint64 needed = 2 * file.size();
    const QStorageInfo disk(file.path());
    if (version >= oldestChatSchemaVersion && version < chatSchemaVersion && disk.bytesTotal() > 0 &&
        disk.bytesAvailable() < needed)
        connection.failForRoom(DatabaseFile::tr("bringing it up to date needs %1 free on its disk")
                                   .arg(QLocale().formattedDataSize(needed, 1, QLocale::DataSizeSIFormat)));
}

} // namespace

std::unique_ptr<SqlConnection> DatabaseFile::open() const {
    QDir().mkpath(QFileInfo(path_).path());
    // SQLite gives its own files the permissions of this one.
    std::ignore = QFile(path_).open(QIODevice::WriteOnly | QIODevice::NewOnly, QFile::ReadOwner | QFile::WriteOwner);
    for (const char* suffix : {"", "-wal", "-shm"})
        keepPrivate(pathOf(path_ + suffix));
    auto connection = std::make_unique<SqlConnection>(path_);
    checkRoomForUpgrade(*connection, QFileInfo(path_));
    return prepared(std::move(connection));
}

std::unique_ptr<SqlConnection> DatabaseFile::copyToMemory() const {
    if (QFileInfo(path_).size() == 0)
        return emptyInMemory();
    // Neither way takes a lock or writes the log's shared index. The first ignores the log, so it needs an empty one.
    const QString withoutLocks = "&vfs=" + sqliteVfsWithoutLocks();
    const QString way = "?mode=ro" + (QFileInfo(path_ + "-wal").size() == 0 ? "&immutable=1" : withoutLocks);
    auto stored = std::make_unique<SqlConnection>(QUrl::fromLocalFile(path_).toEncoded() + way);
    stored->run("PRAGMA locking_mode = EXCLUSIVE");

    // Two connections share a database in memory only if they also name the same VFS.
    const QString name =
        "file:" + QUuid::createUuid().toString(QUuid::Id128) + "?mode=memory&cache=shared" + withoutLocks;
    auto copy = std::make_unique<SqlConnection>(name);
    stored->run("VACUUM INTO ?", {name});
    return stored->hasFailed() ? std::move(stored) : prepared(std::move(copy));
}

std::unique_ptr<SqlConnection> DatabaseFile::emptyInMemory() {
    return prepared(std::make_unique<SqlConnection>(":memory:"));
}

void DatabaseFile::noteDamage() const {
    std::ignore = QFile(damageMarker()).open(QIODevice::WriteOnly);
}

bool DatabaseFile::isKnownToBeDamaged() const {
    return QFile::exists(damageMarker());
}

QString DatabaseFile::setAside() const {
    QString aside = path_ + QDateTime::currentDateTime().toString("'.damaged-'yyyyMMdd-hhmmss-zzz");
    if (QFile::exists(path_) && !QFile::rename(path_, aside))
        return {};
    for (const char* suffix : {"-wal", "-shm"})
        QFile::rename(path_ + suffix, aside + suffix);
    QFile::remove(damageMarker());
    return aside;
}

} // namespace parlor::app
