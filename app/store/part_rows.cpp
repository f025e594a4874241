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
                            [](const Attachment& file) {
                                return PartColumns{file.isPicture() ? QVariant(file.picture.bytes()) : file.text,
                                                   file.name, textOf(file.details())};
                            }},
                      part);
}

/// partIn() reads a row that starts with these.
constexpr auto partColumns = "kind, content, name, details";

/// One that this computer cannot decode must not keep its chat from opening.
Attachment pictureIn(const QSqlQuery& row) {
    return Attachment::from(row.value(2).toString(), PictureFile::stored(row.value(1).toByteArray()),
                            objectFrom(row.value(3).toString()));
}

Part partIn(const QSqlQuery& row) {
    const QString kind = row.value(0).toString();
    if (kind == "picture")
        return pictureIn(row);
    const QString text = row.value(1).toString();
    if (kind == "document")
        return Attachment::from(row.value(2).toString(), text, objectFrom(row.value(3).toString()));
    if (kind == "thinking")
        return ThinkingPart{text};
    return TextPart{text};
}

} // namespace

QHash<MessageId, Parts> readParts(ChatDatabase& database, ChatId chat) {
    QHash<MessageId, Parts> parts;
    QSqlQuery row = database.run(
        QString("SELECT %1, message FROM parts WHERE chat = ? ORDER BY message, position").arg(partColumns), {chat});
    while (row.next())
        parts[row.value(4).toLongLong()] << partIn(row);
    return parts;
}

void writeParts(ChatDatabase& database, ChatId chat, const ChatMessage& message) {
    static const QString statement =
        QString("INSERT INTO parts (chat, message, position, %1) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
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
    database.run("DELETE FROM parts WHERE chat = ? AND message = ? AND position >= ?", {chat, message, first});
}

Parts readUnsentParts(ChatDatabase& database, ChatId chat) {
    Parts parts;
    QSqlQuery row = database.run(
        QString("SELECT %1 FROM unsent_parts WHERE chat IS nullif(?, 0) ORDER BY position").arg(partColumns), {chat});
    while (row.next())
        parts << partIn(row);
    return parts;
}

void replaceUnsentParts(ChatDatabase& database, ChatId chat, const Parts& parts) {
    database.run("DELETE FROM unsent_parts WHERE chat IS nullif(?, 0)", {chat});
    for (int position = 0; const Part& part : parts) {
        const auto [content, name, details] = columnsOf(part);
        database.run("INSERT INTO unsent_parts VALUES (nullif(?, 0), ?, ?, ?, ?, ?)",
                     {chat, position++, kindNameOf(part), name, details, content});
    }
}

} // namespace parlor::app
