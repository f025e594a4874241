#include "app/conversation/chat_search.h"

#include "app/conversation/chat_database.h"

namespace parlor::app {
namespace {

constexpr int mostResults = 100;

ChatEntry entryAt(const QSqlQuery& row) {
    return {row.value(0).toLongLong(), row.value(1).toString(), row.value(2).toBool(),
            QDateTime::fromMSecsSinceEpoch(row.value(3).toLongLong())};
}

QString excerptOf(const QString& text, const QString& word) {
    constexpr qsizetype lead = 20;
    const qsizetype found = text.indexOf(word, 0, Qt::CaseInsensitive);
    if (found <= lead)
        return text.left(160).simplified();
    const qsizetype space = text.indexOf(u' ', found - lead);
    const qsizetype start = space >= 0 && space < found ? space : found - lead / 2;
    return u'…' + text.mid(text[start].isLowSurrogate() ? start + 1 : start, 160).simplified();
}

} // namespace

QList<ChatEntry> listChats(ChatDatabase& database) {
    QList<ChatEntry> entries;
    QSqlQuery rows = database.run(
        "SELECT id, title, pinned, updated FROM chats WHERE NOT deleted ORDER BY pinned DESC, updated DESC, id DESC");
    while (rows.next())
        entries << entryAt(rows);
    return entries;
}

QList<ChatEntry> searchChats(ChatDatabase& database, const QString& text) {
    const QStringList words = text.simplified().split(u' ', Qt::SkipEmptyParts).mid(0, 50);
    if (words.isEmpty())
        return {};
    // The index knows no word under three characters, so the text itself is scanned for those.
    QStringList phrases;
    QString scans;
    QVariantList values;
    for (QString word : words) {
        if (word.toUcs4().size() >= 3) {
            phrases << u'"' + word.replace("\"", "\"\"") + u'"';
        } else {
            scans += " AND m.content LIKE ? ESCAPE '!'";
            values << QString(u'%' + word.replace("!", "!!").replace("%", "!%").replace("_", "!_") + u'%');
        }
    }
    const bool usesIndex = !phrases.isEmpty();
    if (usesIndex)
        values.prepend(phrases.join(u' '));
    QSqlQuery rows = database.run(
        QString(
            "SELECT c.id, c.title, c.pinned, c.updated, m.id, m.content FROM %1 CROSS JOIN chats c ON c.id = m.chat "
            "WHERE NOT c.deleted %2 ORDER BY %3 DESC LIMIT %4")
            .arg(usesIndex ? "search(?) s CROSS JOIN messages m ON m.id = s.rowid" : "messages m", scans,
                 usesIndex ? "s.rowid" : "m.id", QString::number(mostResults)),
        values);
    QList<ChatEntry> found;
    QSet<ChatId> chats;
    while (rows.next()) {
        ChatEntry& entry = found.emplace_back(entryAt(rows));
        entry.message = rows.value(4).toLongLong();
        entry.excerpt = excerptOf(rows.value(5).toString(), words.first());
        chats << entry.chat;
    }

    QList<ChatEntry> titled = listChats(database);
    titled.removeIf([&](const ChatEntry& entry) {
        const auto isInTitle = [&](const QString& word) { return entry.title.contains(word, Qt::CaseInsensitive); };
        return chats.contains(entry.chat) || !std::ranges::all_of(words, isInTitle);
    });
    return titled.mid(0, mostResults) + found;
}

} // namespace parlor::app
