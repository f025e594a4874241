#include "app/documents/excerpts/passages.h"

#include "app/documents/excerpts/pieces.h"
#include "engine/base/fail.h"

#include <QRegularExpression>
#include <QScopeGuard>
#include <QSqlError>
#include <QSqlQuery>
#include <QUuid>

#include <numeric>

namespace parlor::app {
namespace {

/// A passage that scores less than this share of the best is not worth the time to read it.
constexpr double leastShare = 0.25;
constexpr qsizetype mostWords = 200;

/// SQLite takes a sentence without spaces for one word, so such scripts are searched by pairs of characters.
QString searchable(const QString& text) {
    static const QRegularExpression unspaced(
        R"([\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+)");
    // The compatibility form spells out a PDF's ligatures.
    const QString plain = text.normalized(QString::NormalizationForm_KC);
    QString words;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : unspaced.globalMatch(plain)) {
        words += plain.sliced(done, match.capturedStart() - done) + u' ';
        const std::u32string run = match.captured().toStdU32String();
        for (std::size_t at = 0; at == 0 || at + 1 < run.size(); ++at)
            words += QString::fromStdU32String(run.substr(at, 2)) + u' ';
        done = match.capturedEnd();
    }
    return words + plain.sliced(done);
}

/// Any of the question's words, each quoted so that none is an operator.
QString queryFor(const QString& question) {
    static const QRegularExpression gap(R"([^\p{L}\p{M}\p{N}]+)");
    QStringList words = searchable(question).toCaseFolded().split(gap, Qt::SkipEmptyParts);
    words.removeDuplicates();
    return u'"' + words.mid(0, mostWords).join("\" OR \"") + u'"';
}

/// The indices of the pieces that match, the best first.
QList<qsizetype> rank(const QList<Piece>& pieces, const QString& question) {
    const QString name = QUuid::createUuid().toString();
    const auto removal = qScopeGuard([&] { QSqlDatabase::removeDatabase(name); });
    QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", name);
    database.setDatabaseName(":memory:");
    database.open();
    QSqlQuery query(database);
    const auto check = [&](bool done) {
        if (!done)
            fail("The documents could not be searched: {}.", query.lastError().text().toStdString());
    };
    check(query.exec("CREATE VIRTUAL TABLE pieces USING fts5 (words, content = '', "
                     "tokenize = 'porter unicode61 remove_diacritics 2')"));
    database.transaction();
    check(query.prepare("INSERT INTO pieces (rowid, words) VALUES (?, ?)"));
    for (qsizetype index = 0; index < pieces.size(); ++index) {
        query.bindValue(0, index);
        query.bindValue(1, searchable(pieces[index].text.toString()));
        check(query.exec());
    }
    database.commit();

    check(query.prepare("SELECT rowid, -rank FROM pieces(?) ORDER BY rank, rowid LIMIT 50"));
    query.bindValue(0, queryFor(question));
    check(query.exec());
    QList<qsizetype> ranked;
    for (double best = 0; query.next() && query.value(1).toDouble() >= leastShare * best;) {
        best = std::max(best, query.value(1).toDouble());
        ranked << query.value(0).toLongLong();
    }
    return ranked;
}

/// As many of the wanted pieces as fit, and at least one, in the order of the text.
QList<qsizetype> fitting(const QList<Piece>& pieces, const QList<qsizetype>& wanted, int tokens,
                         const CountTokens& count) {
    QList<qsizetype> taken;
    for (const qsizetype index : wanted) {
        tokens -= tokensOf(pieces[index], count);
        if (tokens < 0 && !taken.isEmpty())
            break;
        taken << index;
    }
    std::ranges::sort(taken);
    return taken;
}

} // namespace

Attachments bestPassages(const Attachments& documents, const QString& question, int tokens, const CountTokens& count) {
    QList<Piece> pieces;
    QList<qsizetype> owners;
    for (qsizetype owner = 0; owner < documents.size(); ++owner) {
        pieces += cutUp(documents[owner], 0, tokens, count);
        owners.resize(pieces.size(), owner);
    }
    std::map<qsizetype, QList<Piece>> chosen;
    for (const qsizetype index : fitting(pieces, rank(pieces, question), tokens, count))
        chosen[owners[index]] << pieces[index];
    Attachments excerpts;
    for (const auto& [owner, own] : chosen)
        excerpts << excerptOf(documents[owner], own, 0, count);
    return excerpts;
}

Attachments openingPassages(const Attachments& documents, int tokens, const CountTokens& count) {
    Attachments excerpts;
    for (const Attachment& document : documents) {
        const int share = tokens / static_cast<int>(documents.size());
        const QList<Piece> pieces = cutUp(document, 0, share, count);
        QList<qsizetype> all(pieces.size());
        std::iota(all.begin(), all.end(), 0);
        if (!pieces.isEmpty())
            excerpts << excerptOf(document, pieces.first(fitting(pieces, all, share, count).size()), 0, count);
    }
    return excerpts;
}

} // namespace parlor::app
