#pragma once

#include "app/database/sql_connection.h"

#include <QCoreApplication>

#include <memory>

namespace parlor::app {

/// The ways to open the file of the chats. Each gives a connection with today's schema, or one that has failed.
/// A file whose version is unknown is refused before anything is written to it.
class DatabaseFile {
    Q_DECLARE_TR_FUNCTIONS(DatabaseFile)

public:
    explicit DatabaseFile(QString path) : path_(std::move(path)) {}

    const QString& path() const { return path_; }

    /// Makes it if it is missing.
    std::unique_ptr<SqlConnection> open() const;
    /// Writes nothing to the disk, which may be full or read-only.
    std::unique_ptr<SqlConnection> copyToMemory() const;
    static std::unique_ptr<SqlConnection> emptyInMemory();

    /// For the next start, which sets it aside.
    void noteDamage() const;
    bool isKnownToBeDamaged() const;
    /// Call it before the connection closes, which would write the log into the file. Returns the file's new name, or
    /// nothing if it could not be moved.
    QString setAside() const;

private:
    QString damageMarker() const { return path_ + ".damage-found"; }

    QString path_;
};

} // namespace parlor::app
