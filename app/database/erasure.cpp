#include "app/database/erasure.h"

#include "app/database/sql_connection.h"

namespace parlor::app {
namespace {

/// Emptying a table frees its pages, and so overwrites them whole.
void rewrite(SqlConnection& connection, const QString& table) {
    const QStringList statements{"BEGIN",
                                 "CREATE TABLE kept AS SELECT * FROM " + table,
                                 "DELETE FROM " + table,
                                 "INSERT INTO " + table + " SELECT * FROM kept",
                                 "DROP TABLE kept",
                                 "COMMIT"};
    for (const QString& statement : statements)
        connection.run(statement);
}

} // namespace

void eraseOldNotes(SqlConnection& connection) {
    rewrite(connection, "notes");
}

void eraseOldUnsentParts(SqlConnection& connection) {
    rewrite(connection, "unsent_parts");
}

void eraseDeleted(SqlConnection& connection) {
    if (connection.valueOf("SELECT 1 FROM chats WHERE deleted").isValid())
        for (const char* statement : {"BEGIN", noteErasureDue, "DELETE FROM chats WHERE deleted", "COMMIT"})
            connection.run(statement);
    if (!connection.valueOf("SELECT 1 FROM erasure_due").isValid())
        return;
    // The index records a deletion by adding the text once more. Merging it into one segment drops both.
    connection.run("INSERT INTO search (search) VALUES ('optimize')");
    connection.run("VACUUM");
    connection.run("DELETE FROM erasure_due");
}

} // namespace parlor::app
