#include "app/tools/arithmetic/expression.h"

#include "app/tools/arithmetic/functions.h"
#include "engine/base/fail.h"

#include <QDeadlineTimer>
#include <QRegularExpression>

#include <numbers>

namespace parlor::app::arithmetic {
namespace {

constexpr qsizetype longestExpression = 4000;
constexpr int deepestNesting = 100;
constexpr std::chrono::milliseconds longestTime(500);

/// One spelling for each sign.
QString inPlainSigns(QString text) {
    static const QRegularExpression raised("([⁰¹²³⁴-⁹⁻]+)");
    text = text.replace(raised, "^(\\1)").normalized(QString::NormalizationForm_KC).toLower();
    for (const auto& [pattern, plain] : {std::pair{R"(\\(left|right)|math\.|np\.|\\?[$€£¥]|[=?\s]+$|^\s*=)", ""},
                                         {R"(\\(times|cdot)|[×·⋅∗]|\btimes\b|\bmultiplied by\b)", "*"},
                                         {R"(\\div|[÷⁄∕]|\bdivided by\b)", "/"},
                                         {R"([−–]|\bminus\b)", "-"},
                                         {R"(\bplus\b)", "+"},
                                         {R"(\bpercent\b)", "%"},
                                         {R"(\*\*)", "^"},
                                         {R"(\\frac\{([^{}]*)\}\{([^{}]*)\})", R"(((\1)/(\2)))"},
                                         {R"([\[{])", "("},
                                         {R"([\]}])", ")"},
                                         {R"(\\)", ""},
                                         {"π", " pi "},
                                         {"√", " sqrt "}})
        text.replace(QRegularExpression(pattern), plain);
    return text;
}

Fraction fractionOf(const QString& digits, int base) {
    Integer whole = 0;
    for (const QChar digit : digits)
        if (digit.isLetterOrNumber())
            whole = whole * base + QString(digit).toInt(nullptr, base);
    const qsizetype point = digits.indexOf(u'.');
    return {whole, pow(Integer(base), point < 0 ? 0 : static_cast<unsigned>(digits.size() - point - 1))};
}

class ExpressionReader {
public:
    explicit ExpressionReader(QString text) : text_(std::move(text)) {}

    QString read() {
        const Number result = sum();
        if (!take("$"))
            refuseRest();
        notes_.removeDuplicates();
        return (QStringList(QString::fromStdString(result.describe())) + notes_).join(u'\n');
    }

private:
    /// Moves past the pattern if it comes next, and leaves its groups in `found_`.
    bool take(const char* pattern) {
        while (at_ < text_.size() && text_[at_].isSpace())
            ++at_;
        const QRegularExpression& expression = patterns_.try_emplace(pattern, pattern).first->second;
        found_ = expression.match(text_, at_, QRegularExpression::NormalMatch,
                                  QRegularExpression::AnchorAtOffsetMatchOption);
        at_ = found_.hasMatch() ? found_.capturedEnd() : at_;
        return found_.hasMatch();
    }

    [[noreturn]] void refuseRest() const {
        if (at_ == text_.size())
            fail("The expression ends too soon.");
        fail("The expression cannot be read at \"{}\".{}", text_.mid(at_, 20).toStdString(),
             text_[at_] == u',' ? " Write decimals with a point, and one expression at a time." : "");
    }

    bool comesNext(const char* pattern) {
        const qsizetype start = at_;
        const bool isNext = take(pattern);
        at_ = start;
        return isNext;
    }

    /// As on a calculator, 200 + 10% is 220, while 5% + 10% is 15%.
    Number sum() {
        const auto shareIsNext = [this] { return comesNext(R"([\d.]+\s*%\s*($|[-+)]))"); };
        const bool startsWithShare = shareIsNext();
        Number result = product();
        while (take("[-+]")) {
            const int sign = found_.captured() == "-" ? -1 : 1;
            const bool isShareOfResult = !startsWithShare && shareIsNext();
            if (isShareOfResult)
                notes_ << "A percentage that is added or subtracted was taken of the amount before it.";
            result = result + product() * sign * (isShareOfResult ? result : 1);
        }
        return result;
    }

    Number product() {
        Number result = signedPower();
        while (true) {
            if (take("//"))
                result = floorOf(result / signedPower());
            else if (take("/"))
                result = result / signedPower();
            else if (take("%|mod(ulo)?(?![a-z])"))
                result = callFunction("mod", {result, signedPower()});
            else if (take(R"(\*|x(?![a-z])|of(?![a-z])|(?=[(a-z]))"))
                result = result * signedPower();
            else
                return result;
        }
    }

    Number signedPower() {
        if (++depth_ > deepestNesting)
            fail("The expression is nested too deeply.");
        if (end_.hasExpired())
            fail("The calculation takes too long.");
        Number result = 0;
        if (take("[-+]")) {
            const int sign = found_.captured() == "-" ? -1 : 1;
            result = signedPower() * sign;
        } else {
            result = withSuffixes(atom());
            if (take(R"(\^)"))
                result = power(result, signedPower());
        }
        --depth_;
        return result;
    }

    Number withSuffixes(Number number) {
        if (take("!"))
            number = callFunction("factorial", {number});
        // Before an operand, it is the remainder.
        if (take(R"(%(?!\s*[\d.(]|\s+-\d|\s*(?!of\b|x\b)[a-z]))"))
            return number / 100;
        if (take(R"(°|deg(rees?)?\b)"))
            return number * Number::approximately(std::numbers::pi_v<Real>) / 180;
        return number;
    }

    Number atom() {
        if (take("0x([0-9a-f]+)"))
            return fractionOf(found_.captured(1), 16);
        if ((groupsDigits_ && take(R"(([1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d*)?)(?:e([-+]?\d+))?)")) ||
            take(R"((\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:e([-+]?\d+))?)")) {
            const Number exponent = fractionOf(found_.captured(2), 10);
            return fractionOf(found_.captured(1), 10) *
                   power(10, exponent * (found_.captured(2).startsWith(u'-') ? -1 : 1));
        }
        if (take(R"(pi\b)"))
            return Number::approximately(std::numbers::pi_v<Real>);
        if (take(R"(e\b)"))
            return Number::approximately(std::numbers::e_v<Real>);
        if (take("log10|log2(?!\\d)|[a-z]+"))
            return function(found_.captured().toStdString());
        if (!take(R"(\()"))
            refuseRest();
        Number inner = sum();
        if (!take(R"(\))"))
            refuseRest();
        return inner;
    }

    /// Whether the bracket that has just been opened has a comma of its own with a space after it.
    bool hasSpacedArguments() const {
        int depth = 0;
        for (qsizetype at = at_; at + 1 < text_.size() && depth >= 0; ++at) {
            if (depth == 0 && text_[at] == u',' && text_[at + 1].isSpace())
                return true;
            depth += text_[at] == u'(' ? 1 : text_[at] == u')' ? -1 : 0;
        }
        return false;
    }

    Number function(const std::string& name) {
        std::vector<Number> arguments;
        // As in sum([1, 2, 3]).
        const bool hasList = takesSeveral(name) && take(R"(\(\((?=[^()]*\)\)))");
        if (hasList || take(R"(\()")) {
            // gcd(120,180) has two arguments, and so has max(1,200, 900).
            const bool grouped = std::exchange(groupsDigits_, !takesSeveral(name) || hasSpacedArguments());
            do
                arguments.push_back(sum());
            while (take(","));
            groupsDigits_ = grouped;
            if (!take(hasList ? R"(\)\))" : R"(\))"))
                refuseRest();
        } else if (take(R"((?=[\d.]|pi\b))")) {
            arguments.push_back(withSuffixes(atom()));
        }
        if (name == "log" && arguments.size() == 1)
            notes_ << "log is the natural logarithm. For base 10, use log10.";
        return callFunction(name, arguments);
    }

    QString text_;
    qsizetype at_ = 0;
    std::map<const char*, QRegularExpression> patterns_;
    QRegularExpressionMatch found_;
    int depth_ = 0;
    bool groupsDigits_ = true;
    QDeadlineTimer end_{longestTime};
    QStringList notes_;
};

} // namespace

QString calculate(const QString& expression) {
    if (expression.size() > longestExpression)
        fail("The expression has more than {} characters.", longestExpression);
    return ExpressionReader(inPlainSigns(expression)).read();
}

} // namespace parlor::app::arithmetic
