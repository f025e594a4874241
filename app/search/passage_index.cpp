#include "app/search/passage_index.h"

#include "app/search/vectors.h"
#include "app/search/words.h"

#include <QCryptographicHash>
#include <QFile>

#include <cmath>

namespace parlor::app {
namespace {

/// Words are taken out of FTS5 by giving them again, so searchable() must give what it gave when they went in.
int indexVersion() {
    constexpr int format = 1;
    return 1000 * format + QChar::currentUnicodeVersion();
}

constexpr const char* indexTables[] = {
    R"(CREATE TABLE files (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        stamp TEXT,
        name TEXT,
        problem TEXT,
        hash BLOB, -- of its name and its passages
        pages INTEGER,
        first INTEGER, -- its passages have the ids from this on
        count INTEGER,
        embedded INTEGER -- how many of them have vectors
        ))",
    "CREATE INDEX files_to_embed ON files (id) WHERE embedded < count",
    R"(CREATE TABLE passages (
        id INTEGER PRIMARY KEY, file INTEGER, start INTEGER, page INTEGER, line INTEGER, text TEXT))",
    "CREATE VIRTUAL TABLE words USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2')",
    "CREATE TABLE vectors (first INTEGER PRIMARY KEY, packed BLOB)",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value)",
};

/// A file is also found by its name, which counts among the words of its first passage.
QString wordsOfPassage(const QString& text, const QString& name, bool isFirst) {
    return searchable(isFirst ? name + u'\n' + text : text);
}

QByteArray hashOfPieces(const QString& name, const QList<Piece>& pieces) {
    QCryptographicHash hash(QCryptographicHash::Blake2b_160);
    hash.addData(name.toUtf8());
    for (const Piece& piece : pieces) {
        hash.addData(QString("\n%1 %2 %3\n").arg(piece.start).arg(piece.page).arg(piece.line).toUtf8());
        hash.addData(piece.text.toUtf8());
    }
    return hash.result();
}

} // namespace

PassageIndex::PassageIndex(const QString& path) : connection_(path.isEmpty() ? ":memory:" : path) {
    // A kill loses nothing that was committed. A power cut may lose the latest files, which are then read again.
    for (const char* setting :
         {"page_size = 16384", "journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"})
        run(QString("PRAGMA ") + setting);
    const int version = valueOf("PRAGMA user_version").toInt();
    if (version == indexVersion())
        return;
    if (version != 0)
        throw IndexFault("it is of another version", true);
    run("BEGIN");
    for (const char* table : indexTables)
        run(table);
    run(QString("PRAGMA user_version = %1").arg(indexVersion()));
    run("COMMIT");
}

void PassageIndex::deleteFile(const QString& path) {
    for (const char* suffix : {"-wal", "-shm", ""})
        QFile::remove(path + suffix);
}

QSqlQuery PassageIndex::run(const QString& statement, const QVariantList& values) {
    QSqlQuery query = connection_.run(statement, values);
    if (!connection_.hasFailed())
        return query;
    const QSqlError error = connection_.recover();
    throw IndexFault(error.databaseText(), faultOf(error) == SqlFault::Damaged);
}

QVariant PassageIndex::valueOf(const QString& statement, const QVariantList& values) {
    QSqlQuery row = run(statement, values);
    return row.next() ? row.value(0) : QVariant();
}

QHash<QString, QString> PassageIndex::stamps() {
    QHash<QString, QString> stamps;
    for (QSqlQuery row = run("SELECT key, stamp FROM files"); row.next();)
        stamps.insert(row.value(0).toString(), row.value(1).toString());
    return stamps;
}

void PassageIndex::store(const File& file, int pageCount, const QList<Piece>& pieces) {
    const QByteArray hash = hashOfPieces(file.name, pieces);
    run("BEGIN");
    if (valueOf("SELECT hash FROM files WHERE key = ?", {file.key}).toByteArray() != hash) {
        removeFile(file.key);
        const qint64 first = valueOf("SELECT max(id) FROM passages").toLongLong() + 1;
        const QVariant owner =
            run("INSERT INTO files (key, name, hash, first, count, embedded) VALUES (?, ?, ?, ?, ?, 0)",
                {file.key, file.name, hash, first, pieces.size()})
                .lastInsertId();
        for (qint64 id = first; const Piece& piece : pieces) {
            run("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)",
                {id, owner, piece.start, piece.page, piece.line, piece.text.toString()});
            // They are made of the text as it was stored, which is what their removal will have.
            const QString stored = valueOf("SELECT text FROM passages WHERE id = ?", {id}).toString();
            run("INSERT INTO words (rowid, text) VALUES (?, ?)", {id, wordsOfPassage(stored, file.name, id == first)});
            ++id;
        }
    }
    run("UPDATE files SET stamp = ?, problem = nullif(?, ''), pages = ? WHERE key = ?",
        {file.stamp, file.problem, pageCount, file.key});
    endAttempt();
    run("COMMIT");
}

void PassageIndex::remove(const QStringList& keys) {
    run("BEGIN");
    for (const QString& key : keys)
        removeFile(key);
    run("COMMIT");
}

void PassageIndex::removeFile(const QString& key) {
    QSqlQuery file = run("SELECT first, first + count - 1, name FROM files WHERE key = ?", {key});
    if (!file.next())
        return;
    const QVariantList range{file.value(0), file.value(1)};
    const QString name = file.value(2).toString();
    file.finish();
    for (QSqlQuery row = run("SELECT id, text FROM passages WHERE id BETWEEN ? AND ?", range); row.next();)
        run("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
            {row.value(0), wordsOfPassage(row.value(1).toString(), name, row.value(0) == range.first())});
    run("DELETE FROM passages WHERE id BETWEEN ? AND ?", range);
    run("DELETE FROM vectors WHERE first BETWEEN ? AND ?", range);
    run("DELETE FROM files WHERE key = ?", {key});
    run("REPLACE INTO facts VALUES ('has traces', 1)");
}

void PassageIndex::eraseTraces() {
    if (!valueOf("SELECT 1 FROM facts WHERE name = 'has traces'").isValid())
        return;
    // As for the chats: see erasure.h.
    endAttempt();
    run("INSERT INTO words (words) VALUES ('optimize')");
    run("VACUUM");
    run("DELETE FROM facts WHERE name = 'has traces'");
    run("PRAGMA wal_checkpoint(TRUNCATE)");
}

int PassageIndex::beginAttempt(const QString& key) {
    const QString name = "reading " + key;
    run("INSERT INTO facts VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET value = value + 1", {name});
    return valueOf("SELECT value FROM facts WHERE name = ?", {name}).toInt();
}

void PassageIndex::endAttempt() {
    run("DELETE FROM facts WHERE name LIKE 'reading %'");
}

void PassageIndex::useEmbedder(const QString& identity) {
    if (valueOf("SELECT value FROM facts WHERE name = 'embedder'").toString() == identity)
        return;
    run("BEGIN");
    run("DELETE FROM vectors");
    run("UPDATE files SET embedded = 0");
    run("REPLACE INTO facts VALUES ('embedder', ?)", {identity});
    run("COMMIT");
}

PassageIndex::Texts PassageIndex::textsWithoutVectors(int most) {
    QSqlQuery file = run("SELECT first + embedded, count - embedded FROM files WHERE embedded < count LIMIT 1");
    if (!file.next())
        return {};
    Texts wanted{file.value(0).toLongLong()};
    QSqlQuery row = run("SELECT text FROM passages WHERE id >= ? ORDER BY id LIMIT ?",
                        {wanted.first, std::min(most, file.value(1).toInt())});
    while (row.next())
        wanted.texts.push_back(row.value(0).toString().trimmed().toStdString());
    return wanted;
}

qint64 PassageIndex::countWithoutVectors() {
    return valueOf("SELECT sum(count - embedded) FROM files WHERE embedded < count").toLongLong();
}

void PassageIndex::storeVectors(qint64 first, std::span<const std::vector<float>> vectors) {
    QByteArray packed;
    for (const std::vector<float>& vector : vectors)
        packed += packVector(vector);
    run("BEGIN");
    run("INSERT INTO vectors VALUES (?, ?)", {first, packed});
    run("UPDATE files SET embedded = embedded + ? WHERE id = (SELECT file FROM passages WHERE id = ?)",
        {qint64{std::ssize(vectors)}, first});
    run("COMMIT");
}

QList<Hit> PassageIndex::rank(const QString& question, std::span<const float> vector) {
    const QStringList terms = searchTerms(question);
    const WordMatches byWords = matchWords(terms);
    // Some passage is always the nearest, even to "Thanks!" or "And from where?".
    constexpr qsizetype fewestTerms = 4;
    if (byWords.hits.isEmpty() && terms.size() < fewestTerms)
        return {};
    return fuse(byWords, vector.empty() ? QList<Hit>() : matchMeaning(vector));
}

/// Each passage that has a term must be scored. The commonest terms say least, so a large index does without them.
WordMatches PassageIndex::matchWords(const QStringList& terms) {
    constexpr qint64 mostScored = 12'000;
    const qint64 passages = valueOf("SELECT sum(count) FROM files").toLongLong();
    const bool isLarge = passages > mostScored;
    const qint64 mostCounted = isLarge ? mostScored * 20 / std::max<qint64>(terms.size(), 20) : passages + 1;
    std::multimap<qint64, QString> byCount;
    for (const QString& term : terms)
        byCount.emplace(
            valueOf("SELECT count(*) FROM (SELECT 1 FROM words(?) LIMIT ?)", {term, mostCounted}).toLongLong(), term);

    WordMatches matches;
    QStringList kept;
    for (qint64 scored = 0; const auto& [count, term] : byCount) {
        if (isLarge && scored > 0 && (count == mostCounted || scored + count > mostScored))
            break;
        scored += count;
        kept << term;
        // The weight that FTS5 gives a term.
        matches.wholeScore +=
            std::max(0.0, std::log((static_cast<double>(passages - count) + 0.5) / (static_cast<double>(count) + 0.5)));
    }
    if (kept.isEmpty())
        return matches;
    QSqlQuery row = run("SELECT rowid, -bm25(words) AS score FROM words(?) ORDER BY score DESC, rowid LIMIT 200",
                        {kept.join(" OR ")});
    while (row.next())
        matches.hits << Hit{row.value(0).toLongLong(), row.value(1).toDouble()};
    return matches;
}

QList<Hit> PassageIndex::matchMeaning(std::span<const float> vector) {
    const CosineMeter meter(vector);
    QList<Hit> hits;
    for (QSqlQuery row = run("SELECT first, packed FROM vectors ORDER BY first"); row.next();) {
        qint64 passage = row.value(0).toLongLong();
        const QByteArray packed = row.value(1).toByteArray();
        for (qsizetype at = 0; at + meter.packedBytes() <= packed.size(); at += meter.packedBytes())
            hits << Hit{passage++, meter.cosineWith(packed.constData() + at)};
    }
    return hits;
}

Passage PassageIndex::passageOf(const Hit& hit) {
    QSqlQuery row = run("SELECT file, name, pages, text, start, page, line FROM passages JOIN files ON files.id = file "
                        "WHERE passages.id = ? AND page BETWEEN 1 AND max(pages, 1)",
                        {hit.passage});
    if (!row.next())
        throw IndexFault("it lacks a passage", true);
    return {row.value(0).toLongLong(), row.value(1).toString(), row.value(2).toInt(), row.value(3).toString(),
            row.value(4).toLongLong(), row.value(5).toInt(),    row.value(6).toInt(), hit.score};
}

IndexStatus PassageIndex::status() {
    QSqlQuery sums = run("SELECT sum(count > 0), sum(count = 0), sum(count), sum(embedded), count(problem) FROM files");
    sums.next();
    IndexStatus status{.files = sums.value(0).toLongLong(),
                       .failedFiles = sums.value(1).toLongLong(),
                       .passages = sums.value(2).toLongLong(),
                       .embeddedPassages = sums.value(3).toLongLong(),
                       .unlistedProblems = std::max<qint64>(sums.value(4).toLongLong() - IndexStatus::mostProblems, 0)};
    // The rarest reasons come first, or a folder of photos would hide the one damaged document.
    QSqlQuery row = run("SELECT name, problem, count > 0 FROM files WHERE problem IS NOT NULL "
                        "ORDER BY 3, count(*) OVER (PARTITION BY problem), 1 LIMIT ?",
                        {IndexStatus::mostProblems});
    while (row.next())
        status.problems << FileProblem{row.value(0).toString(), row.value(1).toString(), row.value(2).toBool()};
    return status;
}

} // namespace parlor::app
