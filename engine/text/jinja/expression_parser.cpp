#include "engine/text/jinja/expression_parser.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"

#include <algorithm>
#include <charconv>

namespace parlor::jinja {
namespace {

constexpr int maxExpressionDepth = 100;
constexpr int maxHeight = 300;

struct Spelling {
    std::string_view word;
    Operator operation;
    int level; ///< A higher one binds more tightly.
};

constexpr int comparisonLevel = 0;
constexpr int tightestLevel = 4;
constexpr Spelling spellings[] = {
    {"==", Operator::Equal, 0},       {"!=", Operator::NotEqual, 0}, {"<", Operator::Less, 0},
    {"<=", Operator::LessOrEqual, 0}, {">", Operator::Greater, 0},   {">=", Operator::GreaterOrEqual, 0},
    {"in", Operator::In, 0},          {"+", Operator::Add, 1},       {"-", Operator::Subtract, 1},
    {"~", Operator::Concatenate, 2},  {"*", Operator::Multiply, 3},  {"/", Operator::Divide, 3},
    {"//", Operator::FloorDivide, 3}, {"%", Operator::Modulo, 3},    {"**", Operator::Power, 4},
};

Expression constant(Value value) {
    return {.value = std::move(value)};
}

} // namespace

const Lexeme& ExpressionParser::peek(std::size_t ahead) const {
    return lexemes_[std::min(position_ + ahead, lexemes_.size() - 1)];
}

const Lexeme& ExpressionParser::take() {
    const Lexeme& taken = peek();
    ++position_;
    return taken;
}

bool ExpressionParser::sees(std::string_view word, std::size_t ahead) const {
    const Lexeme& next = peek(ahead);
    return (next.kind == Lexeme::Kind::Name || next.kind == Lexeme::Kind::Symbol) && next.text == word;
}

bool ExpressionParser::accept(std::string_view word) {
    return sees(word) && (take(), true);
}

void ExpressionParser::expect(std::string_view word) {
    if (!accept(word))
        failExpecting(fmt::format("'{}'", word));
}

const Lexeme& ExpressionParser::expect(Lexeme::Kind kind, std::string_view description) {
    if (peek().kind != kind)
        failExpecting(description);
    return take();
}

void ExpressionParser::failExpecting(std::string_view description) const {
    failSyntax(peek().line, fmt::format("expected {}, not '{:.40}'", description, peek().text));
}

Expression ExpressionParser::make(Expression::Kind kind, std::vector<Expression> operands, std::string name) const {
    Expression made{kind, std::move(operands), std::move(name)};
    for (const Expression& operand : made.operands)
        made.height = std::max(made.height, operand.height + 1);
    Nesting::check(made.height, maxHeight);
    return made;
}

Expression ExpressionParser::combine(Operator operation, Expression left, Expression right) const {
    Expression combined = make(Expression::Kind::Binary, all(std::move(left), std::move(right)));
    combined.operators.push_back(operation);
    return combined;
}

Expression ExpressionParser::tuple(bool allowsConditional) {
    std::vector<Expression> items = all(allowsConditional ? expression() : disjunction());
    if (!sees(","))
        return std::move(items.front());
    while (accept(",") && !sees(")") && peek().kind != Lexeme::Kind::Close)
        items.push_back(allowsConditional ? expression() : disjunction());
    return make(Expression::Kind::Tuple, std::move(items));
}

Expression ExpressionParser::expression() {
    const Nesting nesting(depth_, maxExpressionDepth);
    Expression value = disjunction();
    while (accept("if")) {
        Expression condition = disjunction();
        Expression otherwise = accept("else") ? expression() : constant(Value::undefined("else"));
        value = make(Expression::Kind::Conditional, all(std::move(condition), std::move(value), std::move(otherwise)));
    }
    return value;
}

Expression ExpressionParser::disjunction() {
    Expression left = conjunction();
    while (accept("or"))
        left = make(Expression::Kind::Or, all(std::move(left), conjunction()));
    return left;
}

Expression ExpressionParser::conjunction() {
    Expression left = negation();
    while (accept("and"))
        left = make(Expression::Kind::And, all(std::move(left), negation()));
    return left;
}

Expression ExpressionParser::negation() {
    if (!accept("not"))
        return comparison();
    const Nesting nesting(depth_, maxExpressionDepth);
    return make(Expression::Kind::Not, all(negation()));
}

std::optional<Operator> ExpressionParser::acceptOperator(int level) {
    if (level == comparisonLevel && sees("not") && sees("in", 1)) {
        position_ += 2;
        return Operator::NotIn;
    }
    for (const Spelling& spelling : spellings)
        if (spelling.level == level && accept(spelling.word))
            return spelling.operation;
    return std::nullopt;
}

Expression ExpressionParser::comparison() {
    std::vector<Expression> operands = all(binary(comparisonLevel + 1));
    std::vector<Operator> operators;
    while (const auto operation = acceptOperator(comparisonLevel)) {
        operators.push_back(*operation);
        operands.push_back(binary(comparisonLevel + 1));
    }
    if (operators.empty())
        return std::move(operands.front());
    Expression chain = make(Expression::Kind::Comparison, std::move(operands));
    chain.operators = std::move(operators);
    return chain;
}

Expression ExpressionParser::binary(int level) {
    if (level > tightestLevel)
        return unary(true);
    Expression left = binary(level + 1);
    while (const auto operation = acceptOperator(level))
        left = combine(*operation, std::move(left), binary(level + 1));
    return left;
}

Expression ExpressionParser::unary(bool takesFilters) {
    const Nesting nesting(depth_, maxExpressionDepth);
    Expression value;
    if (sees("-") || sees("+")) {
        const std::int64_t sign = take().text == "-" ? -1 : 1;
        value = combine(Operator::Multiply, constant(sign), unary(false));
    } else {
        value = postfix(primary());
    }
    while (takesFilters && (sees("|") || sees("is")))
        value = take().text == "|" ? filter(std::move(value)) : test(std::move(value));
    return value;
}

Expression ExpressionParser::primary() {
    if (peek().kind == Lexeme::Kind::Integer || peek().kind == Lexeme::Kind::Float)
        return number();
    if (peek().kind == Lexeme::Kind::String) {
        Text text;
        while (peek().kind == Lexeme::Kind::String)
            text.append(take().text);
        return constant(std::move(text));
    }
    if (peek().kind != Lexeme::Kind::Name)
        return bracketed();
    if (accept("true") || accept("True"))
        return constant(true);
    if (accept("false") || accept("False"))
        return constant(false);
    return accept("none") || accept("None") ? constant(nullptr) : make(Expression::Kind::Variable, {}, name());
}

Expression ExpressionParser::number() {
    const Lexeme& digits = take();
    const auto read = [&](auto value) {
        if (std::from_chars(digits.text.data(), digits.text.data() + digits.text.size(), value).ec != std::errc())
            failSyntax(digits.line, "a number is too large");
        return constant(value);
    };
    return digits.kind == Lexeme::Kind::Float ? read(0.0) : read(std::int64_t{0});
}

Expression ExpressionParser::bracketed() {
    if (accept("(")) {
        Expression inner = sees(")") ? make(Expression::Kind::Tuple, {}) : tuple();
        expect(")");
        return inner;
    }
    const bool isDict = accept("{");
    if (!isDict && !accept("["))
        failExpecting("a value");
    const std::string_view close = isDict ? "}" : "]";
    std::vector<Expression> items;
    while (!accept(close)) {
        items.push_back(expression());
        if (isDict) {
            expect(":");
            items.push_back(expression());
        }
        if (!sees(close))
            expect(",");
    }
    return make(isDict ? Expression::Kind::Dict : Expression::Kind::List, std::move(items));
}

Expression ExpressionParser::postfix(Expression value) {
    while (true) {
        if (sees("("))
            value = make(Expression::Kind::Call, withArguments(std::move(value)));
        else if (accept("["))
            value = subscript(std::move(value));
        else if (!accept("."))
            return value;
        else if (peek().kind == Lexeme::Kind::Integer)
            value = make(Expression::Kind::Item, all(std::move(value), number()));
        else
            value = make(Expression::Kind::Attribute, all(std::move(value)), name());
    }
}

Expression ExpressionParser::subscript(Expression value) {
    std::vector<Expression> operands = all(std::move(value), sees(":") ? constant(nullptr) : expression());
    const bool isSlice = sees(":");
    while (isSlice && operands.size() < 4)
        operands.push_back(accept(":") && !sees(":") && !sees("]") ? expression() : constant(nullptr));
    expect("]");
    return make(isSlice ? Expression::Kind::Slice : Expression::Kind::Item, std::move(operands));
}

std::vector<Expression> ExpressionParser::withArguments(Expression first) {
    std::vector<Expression> operands = all(std::move(first));
    if (!accept("("))
        return operands;
    while (!accept(")")) {
        if (sees("*") || sees("**"))
            failSyntax(peek().line, fmt::format("unpacking arguments with '{}' is not supported", peek().text));
        if (sees("=", 1)) {
            std::string keyword = name();
            take();
            operands.push_back(make(Expression::Kind::Keyword, all(expression()), std::move(keyword)));
        } else {
            operands.push_back(expression());
        }
        if (!sees(")"))
            expect(",");
    }
    return operands;
}

Expression ExpressionParser::filter(Expression input) {
    std::string filterName = name();
    return make(Expression::Kind::Filter, withArguments(std::move(input)), std::move(filterName));
}

Expression ExpressionParser::test(Expression input) {
    const bool isNegated = accept("not");
    std::string testName = name();
    // One argument may follow without brackets, as in `is divisibleby 3`.
    const bool startsValue =
        peek().kind == Lexeme::Kind::Symbol ? sees("[") || sees("{") : peek().kind != Lexeme::Kind::Close;
    const bool hasBareArgument = startsValue && !sees("else") && !sees("or") && !sees("and");
    auto operands = hasBareArgument ? all(std::move(input), postfix(primary())) : withArguments(std::move(input));
    Expression tested = make(Expression::Kind::Test, std::move(operands), std::move(testName));
    return isNegated ? make(Expression::Kind::Not, all(std::move(tested))) : std::move(tested);
}

} // namespace parlor::jinja
