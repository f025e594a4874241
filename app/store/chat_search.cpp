#include "app/store/chat_search.h"

#include "app/database/chat_database.h"
#include "app/database/search_words.h"

#include <QBitArray>
#include <QRegularExpression>

namespace parlor::app {
namespace {

/// A word that this many texts have is common. Reading the latest chats finds it sooner than the index does.
constexpr qsizetype commonMatches = 10'000;
/// So many chats are read sooner than a word is looked up.
constexpr qsizetype fewChats = 100;
/// Likewise for a common word.
constexpr qsizetype manyChats = 1000;

QList<ChatEntry> entriesWhere(ChatDatabase& database, const QString& condition, const QVariantList& values = {}) {
    QList<ChatEntry> entries;
    QSqlQuery row = database.run(
        "SELECT id, title, pinned, updated, project, archived FROM chats NOT INDEXED WHERE NOT deleted AND " +
            condition,
        values);
    while (row.next())
        entries << ChatEntry{row.value(0).toLongLong(), row.value(1).toString(),   row.value(2).toBool(),
                             row.value(3).toLongLong(), row.value(4).toLongLong(), row.value(5).toBool()};
    return entries;
}

QString phraseOf(QString pattern) {
    return u'"' + pattern.replace("\"", "\"\"") + u'"';
}

/// Trigrams that cover it, in any order. They may match more than it does, but the index reads no positions for them.
QString trigramsOf(const QString& pattern) {
    const std::u32string characters = pattern.toStdU32String();
    QStringList trigrams;
    for (std::size_t at = 0; at < characters.size(); at += 3)
        trigrams << phraseOf(QString::fromStdU32String(characters.substr(std::min(at, characters.size() - 3), 3)));
    return trigrams.join(u' ');
}

/// Empty if more than `mostMatches` texts match.
std::optional<QSet<ChatId>> chatsWith(ChatDatabase& database, const QString& query, qsizetype mostMatches) {
    QSqlQuery row = database.run(
        "SELECT count(*), group_concat(DISTINCT chat) FROM (SELECT rowid >> 24 AS chat FROM search(?) LIMIT ?)",
        {query, qint64{mostMatches}});
    if (!row.next() || row.value(0).toLongLong() >= mostMatches)
        return std::nullopt;
    QSet<ChatId> chats;
    const QString ids = row.value(1).toString();
    for (const QStringView id : QStringView(ids).split(u',', Qt::SkipEmptyParts))
        chats << id.toLongLong();
    return chats;
}

struct MarkedLine {
    QString html;
    QString longestMatch;
};

/// It starts at most `lead` characters before the first match.
MarkedLine markedLine(const QString& source, const QStringList& patterns, qsizetype lead) {
    constexpr qsizetype longest = 160;
    const QString text = source.normalized(QString::NormalizationForm_C).simplified();
    const QList<TextRange> matches = rangesMatching(text, patterns);
    const auto whole = [&](qsizetype at) { return at < text.size() && text[at].isLowSurrogate() ? at + 1 : at; };

    qsizetype done = 0;
    if (const qsizetype first = matches.value(0).start; first > lead) {
        const qsizetype space = text.indexOf(u' ', first - lead);
        done = space >= 0 && space < first ? space + 1 : whole(first - lead / 3);
    }
    const qsizetype end = whole(std::min(done + longest, text.size()));
    QString line = done > 0 ? "…" : "";
    QString longestMatch;
    for (const TextRange& match : matches) {
        if (match.start >= end)
            break;
        line += text.sliced(done, match.start - done).toHtmlEscaped();
        done = std::min(match.end, end);
        if (done - match.start > longestMatch.size())
            longestMatch = text.sliced(match.start, done - match.start);
        line += "<b>" + text.sliced(match.start, done - match.start).toHtmlEscaped() + "</b>";
    }
    return {line + text.sliced(done, end - done).toHtmlEscaped() + (end < text.size() ? "…" : ""), longestMatch};
}

} // namespace

QList<ChatId> idsOf(const QList<ChatEntry>& entries) {
    QList<ChatId> ids;
    for (const ChatEntry& entry : entries)
        ids << entry.chat;
    return ids;
}

QList<ChatEntry> listChats(ChatDatabase& database, ProjectId project) {
    return entriesWhere(database, "NOT archived AND ifnull(project, 0) = ? ORDER BY pinned DESC, updated DESC, id DESC",
                        {project});
}

QList<ChatEntry> listArchivedChats(ChatDatabase& database) {
    return entriesWhere(database, "archived ORDER BY updated DESC, id DESC");
}

std::optional<ChatEntry> findChat(ChatDatabase& database, ChatId chat) {
    const QList<ChatEntry> entries = entriesWhere(database, "id = ?", {chat});
    return entries.isEmpty() ? std::nullopt : std::optional(entries.first());
}

ChatSearch::ChatSearch(ChatDatabase& database, const QString& query)
    : database_(&database), patterns_(searchPatternsOf(query)), unlooked_(patterns_) {
    if (patterns_.isEmpty())
        return;
    QSqlQuery row = database.run("SELECT id, title_words FROM chats WHERE NOT deleted ORDER BY updated DESC, id DESC");
    while (row.next())
        candidates_ << Candidate{row.value(0).toLongLong(), row.value(1).toString()};
    // The longest are likely the rarest.
    std::ranges::stable_sort(unlooked_, std::greater(), &QString::size);
    narrow(LookUp::IfRare);
}

void ChatSearch::narrow(LookUp way) {
    const qsizetype mostMatches = way == LookUp::IfRare ? commonMatches : std::numeric_limits<qsizetype>::max();
    constexpr int mostLookUps = 4;
    for (const QString& pattern : unlooked_.mid(0, mostLookUps)) {
        const QString query = way == LookUp::Loosely ? trigramsOf(pattern) : phraseOf(pattern);
        if (const auto chats = chatsWith(*database_, query, mostMatches)) {
            if (way != LookUp::Loosely)
                unlooked_.removeOne(pattern);
            candidates_.removeIf([&](const Candidate& candidate) {
                return !chats->contains(candidate.chat) && !candidate.titleWords.contains(pattern);
            });
        }
        if (candidates_.size() <= fewChats)
            return;
    }
}

QList<ChatEntry> ChatSearch::next(int count) {
    QList<ChatEntry> found;
    while (found.size() < count && !isDone()) {
        if (const auto entry = examine(candidates_.takeFirst()))
            found << *entry;
        else if (++misses_ % fewChats == 0 && candidates_.size() > manyChats)
            narrow(misses_ == fewChats ? LookUp::Loosely : LookUp::Exactly); // Common words, seldom together.
    }
    return found;
}

std::optional<ChatEntry> ChatSearch::examine(const Candidate& candidate) {
    QBitArray inChat(patterns_.size());
    QVariantList values;
    for (qsizetype at = 0; at < patterns_.size(); ++at) {
        inChat[at] = candidate.titleWords.contains(patterns_[at]);
        values << patterns_[at];
    }
    QSqlQuery row = database_->run("SELECT id, kind IN ('thinking', 'call')" +
                                       QString(", instr(words, ?)").repeated(patterns_.size()) +
                                       " FROM parts WHERE chat = ? AND searchable",
                                   values << candidate.chat);
    // The best part has the most words and, among those, is not folded away.
    qint64 best = 0;
    qsizetype bestScore = 1;
    while (bestScore <= 2 * patterns_.size() && row.next()) {
        qsizetype score = row.value(1).toBool() ? 0 : 1;
        for (int at = 0; at < patterns_.size(); ++at)
            if (row.value(2 + at).toInt() > 0) {
                inChat.setBit(at);
                score += 2;
            }
        if (score > bestScore) {
            best = row.value(0).toLongLong();
            bestScore = score;
        }
    }
    if (inChat.count(false) > 0)
        return std::nullopt;

    std::optional<ChatEntry> entry = findChat(*database_, candidate.chat);
    if (!entry)
        return entry;
    constexpr qsizetype titleLead = 18;
    constexpr qsizetype excerptLead = 24;
    entry->markedTitle = markedLine(entry->title, patterns_, titleLead).html;
    row = database_->run("SELECT message, iif(kind IN ('text', 'thinking', 'call'), content, name), kind = 'text' "
                         "FROM parts WHERE id = ?",
                         {best});
    if (row.next()) {
        entry->message = row.value(0).toLongLong();
        static const QRegularExpression markdown(R"(\*\*|^#+ |^```.*)", QRegularExpression::MultilineOption);
        const QString source = row.value(1).toString();
        MarkedLine line = markedLine(QString(source).remove(markdown), patterns_, excerptLead);
        if (line.longestMatch.isEmpty())
            line = markedLine(source, patterns_, excerptLead);
        entry->excerpt = line.html;
        entry->match = row.value(2).toBool() ? line.longestMatch : QString();
    }
    return entry;
}

} // namespace parlor::app
