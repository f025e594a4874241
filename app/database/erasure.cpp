#include "app/database/erasure.h"

#include "app/database/sql_connection.h"

namespace parlor::app {

void eraseOldNotes(SqlConnection& connection) {
    // Emptying a table frees its pages, and so overwrites them whole.
    for (const char* statement : {"BEGIN", "CREATE TABLE kept_notes AS SELECT * FROM notes", "DELETE FROM notes",
                                  "INSERT INTO notes SELECT * FROM kept_notes", "DROP TABLE kept_notes", "COMMIT"})
        connection.run(statement);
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
