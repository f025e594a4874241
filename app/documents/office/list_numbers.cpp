#include "app/documents/office/list_numbers.h"

#include "engine/base/per_thread.h"

#include <unicode/unum.h>

#include <array>
#include <map>

namespace parlor::app {
namespace {

/// A format that goes through some letters, and then doubles them.
struct Alphabet {
    QStringView name;
    QStringView letters;
};

constexpr std::array alphabets{
    Alphabet{u"lowerLetter", u"abcdefghijklmnopqrstuvwxyz"},
    Alphabet{u"upperLetter", u"ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
    Alphabet{u"russianLower", u"абвгдежзиклмнопрстуфхцчшщыэюя"},
    Alphabet{u"russianUpper", u"АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ"},
    Alphabet{u"lowerGreek", u"αβγδεζηθικλμνξοπρστυφχψω"},
    Alphabet{u"upperGreek", u"ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ"},
    Alphabet{u"hebrew2", u"אבגדהוזחטיכלמנסעפצקרשת"},
    Alphabet{u"arabicAlpha", u"أبتثجحخدذرزسشصضطظعغفقكلمنهوي"},
    Alphabet{u"arabicAbjad", u"أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"},
    Alphabet{u"aiueoFullWidth", u"アイウエオカキクケコサシスセソタチツテトナニヌネノ"},
    Alphabet{u"aiueo", u"ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉ"},
    Alphabet{u"irohaFullWidth", u"イロハニホヘトチリヌルヲワカヨタレソツネナラム"},
    Alphabet{u"iroha", u"ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑ"},
    Alphabet{u"ganada", u"가나다라마바사아자차카타파하"},
    Alphabet{u"chosung", u"ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"},
    Alphabet{u"thaiLetters", u"กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"},
    Alphabet{u"chicago", u"*†‡§"},
};

/// A format that goes on in digits when its signs run out.
constexpr std::array signs{
    Alphabet{u"decimalEnclosedCircle", u"①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"},
    Alphabet{u"decimalEnclosedCircleChinese", u"①②③④⑤⑥⑦⑧⑨⑩"},
    Alphabet{u"decimalEnclosedParen", u"⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇"},
    Alphabet{u"decimalEnclosedFullstop", u"⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛"},
    Alphabet{u"ideographTraditional", u"甲乙丙丁戊己庚辛壬癸"},
    Alphabet{u"ideographZodiac", u"子丑寅卯辰巳午未申酉戌亥"},
};

/// A format that ICU writes.
struct Numerals {
    QStringView name;
    QStringView one; ///< How OpenDocument's sample starts.
    const char* locale;
    UNumberFormatStyle style = UNUM_DECIMAL;
    const char16_t* rules = nullptr;
};

constexpr std::array numerals{
    Numerals{u"lowerRoman", u"i", "en@numbers=romanlow"},
    Numerals{u"upperRoman", u"I", "en@numbers=roman"},
    Numerals{u"ordinal", u"1st", "en", UNUM_ORDINAL},
    Numerals{u"cardinalText", u"One", "en", UNUM_SPELLOUT},
    Numerals{u"ordinalText", u"First", "en", UNUM_SPELLOUT, u"%spellout-ordinal"},
    Numerals{u"chineseCounting", u"一", "zh@numbers=hans"},
    Numerals{u"chineseCountingThousand", {}, "zh@numbers=hans"},
    Numerals{u"chineseLegalSimplified", u"壹", "zh@numbers=hansfin"},
    Numerals{u"taiwaneseCounting", {}, "zh@numbers=hant"},
    Numerals{u"taiwaneseCountingThousand", {}, "zh@numbers=hant"},
    Numerals{u"ideographLegalTraditional", {}, "zh@numbers=hantfin"},
    Numerals{u"ideographDigital", {}, "zh@numbers=hanidec"},
    Numerals{u"japaneseCounting", {}, "ja@numbers=jpan"},
    Numerals{u"japaneseLegal", u"壱", "ja@numbers=jpanfin"},
    Numerals{u"koreanCounting", u"일", "ko", UNUM_SPELLOUT},
    Numerals{u"decimalFullWidth", u"１", "en@numbers=fullwide"},
    Numerals{u"hebrew1", {}, "he@numbers=hebr"},
    Numerals{u"hindiNumbers", u"१", "en@numbers=deva"},
    Numerals{u"thaiNumbers", u"๑", "en@numbers=thai"},
    Numerals{u"arabicIndic", u"١", "en@numbers=arab"},
};

QString written(int number, const Numerals& format) {
    auto& writers = perThread<std::map<const Numerals*, icu::LocalUNumberFormatPointer>>();
    icu::LocalUNumberFormatPointer& writer = writers[&format];
    UErrorCode status = U_ZERO_ERROR;
    if (writer.isNull()) {
        writer.adoptInstead(unum_open(format.style, nullptr, 0, format.locale, nullptr, &status));
        if (format.rules != nullptr)
            unum_setTextAttribute(writer.getAlias(), UNUM_DEFAULT_RULESET, format.rules, -1, &status);
    }
    std::array<UChar, 200> buffer{};
    const int length = unum_format(writer.getAlias(), number, buffer.data(), buffer.size(), nullptr, &status);
    if (U_FAILURE(status))
        return QString::number(number);
    // Hebrew marks a numeral in running text, and not in a list.
    const QString text = QString::fromUtf16(buffer.data(), length).remove(u'׳').remove(u'״');
    return format.style == UNUM_SPELLOUT ? text.left(1).toUpper() + text.mid(1) : text;
}

} // namespace

QString listNumber(int number, const QString& format) {
    const QString one = format.section(u',', 0, 0);
    if (format == u"decimalZero" || (one.startsWith(u'0') && one.size() < 10))
        return QString::number(number).rightJustified(one.startsWith(u'0') ? one.size() : 2, u'0');
    if (format == u"numberInDash")
        return QString("- %1 -").arg(number);
    if (number < 1 || number >= 4000 || one.isEmpty())
        return QString::number(number);
    const auto matches = [&](const Alphabet& each) { return format == each.name || one == each.letters.first(1); };
    if (const auto* found = std::ranges::find_if(alphabets, matches); found != alphabets.end())
        return {(number - 1) / found->letters.size() + 1, found->letters[(number - 1) % found->letters.size()]};
    if (const auto* found = std::ranges::find_if(signs, matches);
        found != signs.end() && number <= found->letters.size())
        return found->letters[number - 1];
    for (const Numerals& each : numerals)
        if (format == each.name || one == each.one)
            return written(number, each);
    return QString::number(number);
}

QString listBullet(const QString& bullet, SymbolFont font) {
    const QString shown = shownIn(font, bullet);
    return shown.size() == 1 && QStringView(u"☐☑☒□✓✔✗✘").contains(shown[0]) ? "- " + shown : "-";
}

} // namespace parlor::app
