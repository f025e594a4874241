#pragma once

#include "app/database/sql_connection.h"
#include "app/documents/excerpts/passages.h"
#include "app/documents/excerpts/pieces.h"
#include "app/search/index_status.h"
#include "app/search/ranking.h"
#include "engine/base/error.h"

#include <span>

namespace parlor::app {

class IndexFault : public Error {
public:
    IndexFault(const QString& cause, bool isDamage) : Error(cause.toStdString()), isDamage_(isDamage) {}

    /// Whether to delete the index and make it again.
    bool isDamage() const { return isDamage_; }

private:
    bool isDamage_;
};

/// The passages of some files, with their words and vectors, in an SQLite file that can always be made again. Each
/// change is kept whole or not at all. It belongs to one thread, and throws IndexFaults.
class PassageIndex {
public:
    struct File {
        QString key;   ///< Such as its path.
        QString stamp; ///< Differs if it may have changed.
        QString name;
        QString problem = {};
    };

    struct Texts {
        qint64 first = 0; ///< The passage that the first is of. The others follow it.
        std::vector<std::string> texts = {};
    };

    /// With no path it is in memory.
    explicit PassageIndex(const QString& path);
    static void deleteFile(const QString& path);

    bool isEmpty() { return !valueOf("SELECT 1 FROM passages").isValid(); }
    /// By key.
    QHash<QString, QString> stamps();
    /// Replaces what it has of the file. If the pieces are the same, their vectors stay.
    void store(const File& file, int pageCount, const QList<Piece>& pieces);
    void remove(const QStringList& keys);
    /// Clears the file of the traces of what was replaced or removed. It takes seconds in a large index.
    void eraseTraces();

    /// Returns how many attempts to read the file have not been ended, with this one.
    int beginAttempt(const QString& key);
    void endAttempt();

    /// Drops the vectors of any other.
    void useEmbedder(const QString& identity);
    qint64 countWithoutVectors();
    Texts textsWithoutVectors(int most);
    void storeVectors(qint64 first, std::span<const std::vector<float>> vectors);

    /// Without a vector, words alone count.
    QList<Hit> rank(const QString& question, std::span<const float> vector);
    Passage passageOf(const Hit& hit);

    IndexStatus status();

private:
    QSqlQuery run(const QString& statement, const QVariantList& values = {});
    QVariant valueOf(const QString& statement, const QVariantList& values = {});
    void removeFile(const QString& key);
    WordMatches matchWords(const QStringList& terms);
    QList<Hit> matchMeaning(std::span<const float> vector);

    SqlConnection connection_;
};

} // namespace parlor::app
