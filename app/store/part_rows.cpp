#include "app/store/part_rows.h"

#include "app/database/chat_database.h"
#include "app/database/search_words.h"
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
    return std::visit(
        Cases{[](const TextPart& text) { return PartColumns{text.text}; },
              [](const ThinkingPart& thinking) { return PartColumns{thinking.text}; },
              [](const Attachment& file) {
                  return PartColumns{file.isPicture() ? QVariant(file.picture.bytes()) : file.text, file.name,
                                     textOf(file.details())};
              },
              [](const ToolUse& call) { return PartColumns{call.result, call.name, textOf(call.details())}; }},
        part);
}

constexpr auto resultPictureKind = "result picture";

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
    if (kind == "call")
        return ToolUse::from(row.value(2).toString(), text, objectFrom(row.value(3).toString()));
    if (kind == "thinking")
        return ThinkingPart{text};
    return TextPart{text};
}

} // namespace

QHash<MessageId, Parts> readParts(ChatDatabase& database, ChatId chat) {
    QHash<MessageId, Parts> parts;
    QSqlQuery row = database.run(
        QString("SELECT %1, message FROM parts WHERE chat = ? ORDER BY message, position").arg(partColumns), {chat});
    while (row.next()) {
        Parts& own = parts[row.value(4).toLongLong()];
        auto* call = own.isEmpty() ? nullptr : std::get_if<ToolUse>(&own.last());
        if (call != nullptr && row.value(0) == resultPictureKind)
            call->pictures << PictureFile::stored(row.value(1).toByteArray());
        else
            own << partIn(row);
    }
    return parts;
}

int writeParts(ChatDatabase& database, ChatId chat, const ChatMessage& message, Indexing indexing) {
    static const QString statement =
        QString("INSERT INTO parts (id, chat, message, position, %1) VALUES ("
                "(SELECT ifnull(max(id), ? << 24) + 1 FROM parts WHERE id BETWEEN ? << 24 AND (? + 1 << 24) - 1), "
                "?, ?, ?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (chat, message, position) DO UPDATE SET (%1) = (%2) WHERE (%1) IS NOT (%2)")
            .arg("kind, searchable, words, content, name, details",
                 "excluded.kind, excluded.searchable, excluded.words, excluded.content, excluded.name, "
                 "excluded.details");
    // A reply joins the index once it has ended, and not each time that it grows.
    const bool hasEnded = !message.isPending();
    int rows = 0;
    const auto write = [&](const QString& kind, const QString& words, const PartColumns& columns) {
        database.run(statement,
                     {chat, chat, chat, chat, message.id, rows++, kind, !words.isNull() && indexing == Indexing::Now,
                      words, columns.content, columns.name, columns.details});
    };
    for (const Part& part : message.parts) {
        const PartColumns columns = columnsOf(part);
        const bool isWords = !std::holds_alternative<Attachment>(part);
        write(kindNameOf(part),
              hasEnded ? searchWordsOf(isWords ? columns.content.toString() : columns.name) : QString(), columns);
        if (const auto* call = std::get_if<ToolUse>(&part))
            for (const PictureFile& picture : call->pictures)
                write(resultPictureKind, {}, {picture.bytes()});
    }
    return rows;
}

void indexParts(ChatDatabase& database, const QList<ChatId>& chats) {
    database.run("UPDATE parts SET searchable = 1 WHERE NOT searchable AND words NOT NULL AND chat IN " +
                 sqlListOf(chats));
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
