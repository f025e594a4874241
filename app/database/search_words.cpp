#include "app/database/search_words.h"

#include "engine/base/per_thread.h"

#include <QHash>
#include <QRegularExpression>

namespace parlor::app {
namespace {

bool isUnspaced(char32_t character) {
    constexpr std::array scripts{QChar::Script_Han,   QChar::Script_Hiragana, QChar::Script_Katakana,
                                 QChar::Script_Thai,  QChar::Script_Hangul,   QChar::Script_Lao,
                                 QChar::Script_Khmer, QChar::Script_Myanmar};
    return character == U'ー' || std::ranges::count(scripts, QChar::script(character)) > 0;
}

/// The marks that people leave out as they type. Those of Indic scripts are vowels, and stay.
bool isAccent(char32_t character) {
    const QChar::Script script = QChar::script(character);
    return QChar::category(character) == QChar::Other_Format ||
           (QChar::isMark(character) &&
            (script == QChar::Script_Inherited || script == QChar::Script_Hebrew || script == QChar::Script_Arabic));
}

/// What a character outside ASCII is searched as.
std::u32string plainFormOf(char32_t character) {
    // Unicode does not take these apart.
    static const QHash<char32_t, std::u32string> typed{
        {U'ß', U"ss"}, {U'æ', U"ae"}, {U'œ', U"oe"}, {U'ø', U"o"},  {U'ł', U"l"},  {U'đ', U"d"}, {U'ħ', U"h"},
        {U'ı', U"i"},  {U'‘', U"'"},  {U'’', U"'"},  {U'“', U"\""}, {U'”', U"\""}, {U'‐', U"-"}, {U'–', U"-"}};
    const QString spelt =
        QString::fromUcs4(&character, 1)
            .normalized(isUnspaced(character) ? QString::NormalizationForm_KC : QString::NormalizationForm_KD);
    std::u32string plain;
    for (const char32_t each : spelt.toCaseFolded().toStdU32String())
        if (!isAccent(each))
            plain += typed.value(each, {each});
    return plain;
}

class WordWriter {
public:
    /// With `origins`, notes there where in the text each character of the words came from.
    explicit WordWriter(const QString& text, QList<qsizetype>* origins = nullptr) : origins_(origins) {
        words_.reserve(text.size() + text.size() / 8 + 2);
        put(U' ');
        for (; at_ < text.size(); ++at_) {
            const bool isPair = text[at_].isHighSurrogate() && at_ + 1 < text.size() && text[at_ + 1].isLowSurrogate();
            const char32_t character = isPair ? QChar::surrogateToUcs4(text[at_], text[at_ + 1]) : text[at_].unicode();
            if (character < 0x80)
                add(QChar::toLower(character));
            else
                for (const char32_t plain : rememberedFormOf(character))
                    add(plain);
            at_ += isPair ? 1 : 0;
        }
        endWord();
    }

    const QString& words() const { return words_; }

private:
    static const std::u32string& rememberedFormOf(char32_t character) {
        auto& known = perThread<QHash<char32_t, std::u32string>>();
        const auto found = known.constFind(character);
        return found != known.constEnd() ? *found : *known.insert(character, plainFormOf(character));
    }

    void add(char32_t character) {
        if (QChar::isSpace(character) || !QChar::isPrint(character)) {
            endWord();
        } else if ((QChar::isLetterOrNumber(character) || QChar::isMark(character)) &&
                   (character < 0x80 || !isUnspaced(character))) {
            put(character);
        } else {
            endWord();
            put(character);
            endWord();
        }
    }

    void endWord() {
        if (words_.back() != u' ')
            put(U' ');
    }

    void put(char32_t character) {
        for (const char16_t unit : QChar::fromUcs4(character)) {
            words_ += QChar(unit);
            if (origins_ != nullptr)
                origins_->append(at_);
        }
    }

    QString words_;
    QList<qsizetype>* origins_;
    qsizetype at_ = 0;
};

} // namespace

QString searchWordsOf(const QString& text) {
    return WordWriter(text.normalized(QString::NormalizationForm_C)).words();
}

QStringList searchPatternsOf(const QString& query) {
    constexpr qsizetype trigram = 3;
    // That of a pasted sentence, or of a phrase in quotes.
    static const QRegularExpression punctuation(R"(^["“„«]+|["”“».,;:?!]+$)");
    QStringList patterns;
    for (const QString& typed : query.simplified().split(u' ')) {
        const QString bare = QString(typed).remove(punctuation);
        QString pattern = searchWordsOf(bare.isEmpty() ? typed : bare).trimmed();
        if (pattern.isEmpty())
            continue;
        if (pattern.section(u' ', 0, 0).toUcs4().size() < trigram)
            pattern.prepend(u' ');
        patterns << (pattern.toUcs4().size() < trigram ? pattern + u' ' : pattern);
    }
    patterns.removeDuplicates();
    return patterns;
}

QList<TextRange> rangesMatching(const QString& text, const QStringList& patterns) {
    QList<qsizetype> origins;
    const QString words = WordWriter(text, &origins).words();
    QList<TextRange> found;
    for (const QString& pattern : patterns) {
        const qsizetype lead = pattern.startsWith(u' ') ? 1 : 0;
        const qsizetype length = pattern.trimmed().size();
        for (qsizetype at = 0; (at = words.indexOf(pattern, at)) >= 0; at += lead + length) {
            qsizetype end = origins[at + lead + length - 1] + 1;
            while (end < text.size() && (text[end].isLowSurrogate() || text[end].isMark()))
                ++end;
            found << TextRange{origins[at + lead], end};
        }
    }
    std::ranges::sort(found, {}, &TextRange::start);
    QList<TextRange> joined;
    for (const TextRange& range : std::as_const(found))
        if (!joined.isEmpty() && range.start <= joined.last().end)
            joined.last().end = std::max(joined.last().end, range.end);
        else
            joined << range;
    return joined;
}

} // namespace parlor::app
