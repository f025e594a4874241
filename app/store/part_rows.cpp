#include "app/store/part_rows.h"

#include "app/database/chat_database.h"
#include "app/storage/json_text.h"

namespace parlor::app {
namespace {

/// The columns whose meaning depends on the kind of part. Those that it does not need are null.
struct PartColumns {
    QVariant content;
    QString name = {};
    QString details = {};
};

PartColumns columnsOf(const Part& part) {
    return std::visit(Cases{[](const TextPart& text) { return PartColumns{text.text}; },
                            [](const ThinkingPart& thinking) { return PartColumns{thinking.text}; },
                            [](const Attachment& document) {
                                return PartColumns{document.text, document.name, textOf(document.details())};
                            }},
                      part);
}

Part partFrom(const QString& kind, const PartColumns& columns) {
    if (kind == "document")
        return Attachment::from(columns.name, columns.content.toString(), objectFrom(columns.details));
    if (kind == "thinking")
        return ThinkingPart{columns.content.toString()};
    return TextPart{columns.content.toString()};
}

} // namespace

QHash<MessageId, Parts> readParts(ChatDatabase& database, ChatId chat) {
    QHash<MessageId, Parts> parts;
    QSqlQuery row = database.run("SELECT message, kind, content, name, details FROM parts "
                                 "WHERE chat IS nullif(?, 0) ORDER BY message, position",
                                 {chat});
    while (row.next())
        parts[row.value(0).toLongLong()] << partFrom(row.value(1).toString(),
                                                     {row.value(2), row.value(3).toString(), row.value(4).toString()});
    return parts;
}

void writeParts(ChatDatabase& database, ChatId chat, const ChatMessage& message) {
    static const QString statement =
        QString("INSERT INTO parts (chat, message, position, %1) VALUES (nullif(?, 0), nullif(?, 0), ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (chat, message, position) DO UPDATE SET (%1) = (%2) WHERE (%1) IS NOT (%2)")
            .arg("kind, searchable, content, name, details",
                 "excluded.kind, excluded.searchable, excluded.content, excluded.name, excluded.details");
    for (int position = 0; const Part& part : message.parts) {
        // A reply joins the index once it has ended, and not each time that it grows.
        const bool isSearchable = std::holds_alternative<TextPart>(part) && !message.isPending();
        const auto [content, name, details] = columnsOf(part);
        database.run(statement, {chat, message.id, position++, kindNameOf(part), isSearchable, content, name, details});
    }
}

void removeParts(ChatDatabase& database, ChatId chat, MessageId message, qsizetype first) {
    database.run("DELETE FROM parts WHERE chat IS nullif(?, 0) AND message IS nullif(?, 0) AND position >= ?",
                 {chat, message, first});
}

} // namespace parlor::app
