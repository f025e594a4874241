#include "app/store/chat_search.h"

#include "app/database/chat_database.h"

namespace parlor::app {
namespace {

constexpr int mostResults = 100;
constexpr int partsReadFirst = 2000;
/// A short word that starts this many different trigrams is taken to be common.
constexpr qsizetype mostTrigrams = 200;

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

/// A word under three characters, which the index of trigrams cannot look up.
bool isShort(const QString& word) {
    return word.toUcs4().size() < 3;
}

QString quoted(QString term) {
    return u'"' + term.replace("\"", "\"\"") + u'"';
}

/// A short word in small letters, and with capitals outside ASCII, since SQLite knows the case of ASCII alone.
QStringList spellingsOf(const QString& word) {
    QStringList spellings{QString()};
    for (const char32_t character : word.toUcs4()) {
        const char32_t small = QChar::toLower(character);
        QStringList longer;
        for (const QString& start : std::as_const(spellings))
            for (const char32_t each : {small, small < 0x80 ? small : QChar::toUpper(character)})
                longer << start + QString::fromUcs4(&each, 1);
        longer.removeDuplicates();
        spellings = longer;
    }
    return spellings;
}

/// A piece of SQL, and the values of its placeholders.
struct Sql {
    QString text;
    QVariantList values = {};

    Sql operator+(const Sql& more) const { return {text + u' ' + more.text, values + more.values}; }
};

/// The latest messages with a text that holds every one of some words.
class MessageSearch {
public:
    MessageSearch(ChatDatabase& database, const QStringList& words) : database_(database), firstWord_(words.first()) {
        for (const QString& word : words) {
            if (!isShort(word)) {
                phrases_ += quoted(word) + " AND ";
                continue;
            }
            shortWords_ << word;
            Sql any{"AND (0"};
            for (QString spelling : spellingsOf(word)) {
                spelling.replace("!", "!!").replace("%", "!%").replace("_", "!_");
                any = any + Sql{"OR p.content LIKE ? ESCAPE '!'", {QString(u'%' + spelling + u'%')}};
            }
            scan_ = scan_ + any + Sql{")"};
        }
        phrases_.chop(5);
    }

    QList<ChatEntry> run() {
        if (shortWords_.isEmpty()) {
            collect(phrases_);
        } else {
            // A common word is found soonest by reading the latest messages, and a rare one through the index.
            collect(phrases_, {"AND %1 > (SELECT max(id) FROM parts) - ?", {partsReadFirst}});
            if (found_.size() < mostResults)
                collectByRarestWord();
        }
        QList<ChatEntry> entries = found_.values();
        std::ranges::reverse(entries);
        return entries.mid(0, mostResults);
    }

private:
    void collectByRarestWord() {
        QString rarest;
        QStringList trigrams;
        for (const QString& word : std::as_const(shortWords_)) {
            const qsizetype most = rarest.isEmpty() ? mostTrigrams : trigrams.size();
            if (const QStringList own = trigramsStartingWith(word, most); own.size() < most) {
                rarest = word;
                trigrams = own;
            }
        }
        if (rarest.isEmpty()) {
            collect(phrases_);
            return;
        }
        if (!trigrams.isEmpty())
            collect((phrases_.isEmpty() ? "(" : phrases_ + " AND (") + trigrams.join(" OR ") + u')');

        // No trigram starts in a text's last two characters.
        Sql ends{"SELECT 0"};
        for (const QString& spelling : spellingsOf(rarest))
            ends = ends + Sql{"UNION SELECT id FROM parts WHERE searchable AND lower(substr(content, -1)) = ? "
                              "UNION SELECT id FROM parts WHERE searchable AND lower(substr(content, -2)) "
                              "BETWEEN ? AND ? || char(0x10FFFF)",
                              {spelling, spelling, spelling}};
        const Sql withPhrases = phrases_.isEmpty() ? Sql() : Sql{"INTERSECT SELECT rowid FROM search(?)", {phrases_}};
        collect({}, Sql{"AND %1 IN ("} + ends + withPhrases + Sql{")"});
    }

    /// The indexed trigrams that start with a word, quoted. Each costs one seek, however many texts have it.
    QStringList trigramsStartingWith(const QString& word, qsizetype most) {
        const QString start = word.toCaseFolded();
        QSqlQuery rows = database_.run(
            "WITH RECURSIVE found (trigram) AS (SELECT (SELECT term FROM trigrams WHERE term >= ? LIMIT 1) "
            "UNION ALL SELECT (SELECT term FROM trigrams WHERE term >= trigram || char(1) LIMIT 1) FROM found "
            "WHERE instr(trigram, ?) = 1 LIMIT ?) SELECT trigram FROM found WHERE instr(trigram, ?) = 1",
            {start, start, most, start});
        QStringList trigrams;
        while (rows.next())
            trigrams << quoted(rows.value(0).toString());
        return trigrams;
    }

    /// Adds the latest texts that pass a query of the index, if there is one, and a condition on their id, %1.
    void collect(const QString& match, Sql condition = {}) {
        const QString id = match.isEmpty() ? "p.id" : "s.rowid";
        condition.text.replace("%1", id);
        const Sql query =
            Sql{"SELECT c.id, c.title, c.pinned, c.updated, p.message, p.content FROM"} +
            (match.isEmpty() ? Sql{"parts p"} : Sql{"search(?) s CROSS JOIN parts p ON p.id = s.rowid", {match}}) +
            Sql{"CROSS JOIN chats c ON c.id = p.chat WHERE p.searchable AND NOT c.deleted"} + condition + scan_ +
            Sql{"ORDER BY " + id + " DESC LIMIT ?", {mostResults}};
        QSqlQuery rows = database_.run(query.text, query.values);
        while (rows.next()) {
            ChatEntry entry = entryAt(rows);
            entry.message = rows.value(4).toLongLong();
            entry.excerpt = excerptOf(rows.value(5).toString(), firstWord_);
            found_.insert(entry.message, entry);
        }
    }

    ChatDatabase& database_;
    QString firstWord_;
    QString phrases_; ///< The long words, as a query of the index.
    QStringList shortWords_;
    Sql scan_; ///< Conditions that look for the short words in a message's text.
    QMap<MessageId, ChatEntry> found_;
};

} // namespace

QList<ChatEntry> listChats(ChatDatabase& database, std::optional<ProjectId> project) {
    QList<ChatEntry> entries;
    QSqlQuery rows =
        database.run("SELECT id, title, pinned, updated FROM chats WHERE NOT deleted AND (? OR ifnull(project, 0) = ?) "
                     "ORDER BY pinned DESC, updated DESC, id DESC",
                     {!project, project.value_or(0)});
    while (rows.next())
        entries << entryAt(rows);
    return entries;
}

QList<ChatEntry> searchChats(ChatDatabase& database, const QString& text) {
    const QStringList words = text.simplified().split(u' ', Qt::SkipEmptyParts).mid(0, 50);
    if (words.isEmpty())
        return {};
    const QList<ChatEntry> found = MessageSearch(database, words).run();
    QSet<ChatId> chats;
    for (const ChatEntry& entry : found)
        chats << entry.chat;

    QList<ChatEntry> titled = listChats(database);
    titled.removeIf([&](const ChatEntry& entry) {
        const auto isInTitle = [&](const QString& word) { return entry.title.contains(word, Qt::CaseInsensitive); };
        return chats.contains(entry.chat) || !std::ranges::all_of(words, isInTitle);
    });
    return titled.mid(0, mostResults) + found;
}

} // namespace parlor::app
