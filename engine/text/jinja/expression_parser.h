#pragma once

#include "engine/text/jinja/lexer.h"
#include "engine/text/jinja/syntax.h"

namespace parlor::jinja {

/// A cursor over lexemes that reads expressions, with Jinja's precedence.
class ExpressionParser {
public:
    explicit ExpressionParser(std::vector<Lexeme> lexemes) : lexemes_(std::move(lexemes)) {}

    const Lexeme& peek(std::size_t ahead = 0) const;
    const Lexeme& take();

    /// Whether a name or a symbol comes next.
    bool sees(std::string_view word, std::size_t ahead = 0) const;
    bool accept(std::string_view word);
    void expect(std::string_view word);
    const Lexeme& expect(Lexeme::Kind kind, std::string_view description);
    std::string name() { return expect(Lexeme::Kind::Name, "a name").text; }

    Expression expression();

    /// One expression, or a tuple without brackets. Where an `if` belongs to the statement, pass false.
    Expression tuple(bool allowsConditional = true);

    /// `name(arguments)` applied to an input.
    Expression filter(Expression input);

    Expression make(Expression::Kind kind, std::vector<Expression> operands, std::string name = {}) const;

    template <typename... Operands>
    static std::vector<Expression> all(Operands... operands) {
        std::vector<Expression> list;
        (list.push_back(std::move(operands)), ...);
        return list;
    }

private:
    Expression disjunction();
    Expression conjunction();
    Expression negation();
    Expression comparison();
    Expression binary(int level);
    Expression unary(bool takesFilters);
    Expression primary();
    Expression number();
    Expression bracketed();
    Expression postfix(Expression value);
    Expression subscript(Expression value);
    Expression test(Expression input);
    std::vector<Expression> withArguments(Expression first);
    Expression combine(Operator operation, Expression left, Expression right) const;
    std::optional<Operator> acceptOperator(int level);
    [[noreturn]] void failExpecting(std::string_view description) const;

    std::vector<Lexeme> lexemes_;
    std::size_t position_ = 0;
    int depth_ = 0;
};

} // namespace parlor::jinja
