#include "app/search/words.h"

#include <QRegularExpression>

namespace parlor::app {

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

QStringList searchTerms(const QString& question) {
    constexpr qsizetype mostTerms = 200;
    static const QRegularExpression gap(R"([^\p{L}\p{M}\p{N}]+)");
    QStringList terms = searchable(question).toCaseFolded().split(gap, Qt::SkipEmptyParts);
    terms.removeDuplicates();
    terms = terms.mid(0, mostTerms);
    for (QString& term : terms)
        term = u'"' + term + u'"';
    return terms;
}

} // namespace parlor::app
