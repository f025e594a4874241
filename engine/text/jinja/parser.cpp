#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/expression_parser.h"

#include <algorithm>

namespace parlor::jinja {
namespace {

constexpr int maxBlockDepth = 100;

class Parser : private ExpressionParser {
public:
    using ExpressionParser::ExpressionParser;

    /// Reads statements up to a tag with one of the given names, and stops before that name.
    Block block(std::initializer_list<std::string_view> ends) {
        const Nesting nesting(blockDepth_, maxBlockDepth);
        Block statements;
        while (true) {
            const Lexeme& next = take();
            if (next.kind == Lexeme::Kind::End && ends.size() > 0)
                failSyntax(next.line, fmt::format("'{}' is missing", *std::rbegin(ends)));
            if (next.kind == Lexeme::Kind::End)
                return statements;
            if (next.kind == Lexeme::Kind::TagBegin && std::ranges::any_of(ends, [&](auto end) { return sees(end); }))
                return statements;

            Statement& statement = statements.emplace_back(Statement{.line = next.line});
            if (next.kind == Lexeme::Kind::Data) {
                statement.expressions.push_back({.value = Text(next.text)});
                continue;
            }
            if (next.kind == Lexeme::Kind::OutputBegin)
                statement.expressions.push_back(tuple());
            else
                readTag(statement);
            expect(Lexeme::Kind::Close, "the end of the tag");
        }
    }

private:
    void readTag(Statement& statement) {
        const std::string tag = name();
        if (tag == "if")
            readIf(statement);
        else if (tag == "for")
            readFor(statement);
        else if (tag == "set")
            readSet(statement);
        else if (tag == "with")
            readWith(statement);
        else if (tag == "macro")
            readMacro(statement);
        else if (tag == "filter")
            readCapture(statement, filter({Expression::Kind::Body}), "endfilter");
        else if (tag == "generation")
            readCapture(statement, {Expression::Kind::Body}, "endgeneration");
        else if ((tag == "break" || tag == "continue") && isInLoop_)
            statement.kind = tag == "break" ? Statement::Kind::Break : Statement::Kind::Continue;
        else if (tag.starts_with("end") || tag == "else" || tag == "elif" || tag == "break" || tag == "continue")
            failSyntax(statement.line, fmt::format("'{}' is out of place", tag));
        else
            fail("The chat template uses the tag '{}' on line {}, which is not supported.", tag, statement.line);
    }

    /// Reads the rest of a tag and the block after it, and returns the name of the tag that ends the block.
    std::string readBody(Statement& statement, std::initializer_list<std::string_view> ends, bool isInLoop) {
        accept(":");
        expect(Lexeme::Kind::Close, "the end of the tag");
        std::swap(isInLoop, isInLoop_);
        statement.blocks.push_back(block(ends));
        isInLoop_ = isInLoop;
        return name();
    }

    void readIf(Statement& statement) {
        statement.kind = Statement::Kind::If;
        std::string next;
        do {
            statement.expressions.push_back(tuple(false));
            next = readBody(statement, {"elif", "else", "endif"}, isInLoop_);
        } while (next == "elif");
        if (next == "else")
            readBody(statement, {"endif"}, isInLoop_);
    }

    void readFor(Statement& statement) {
        statement.kind = Statement::Kind::For;
        statement.expressions.push_back(target());
        expect("in");
        statement.expressions.push_back(tuple(false));
        if (accept("if"))
            statement.expressions.push_back(expression());
        if (sees("recursive"))
            fail("The chat template has a 'recursive' loop on line {}, which is not supported.", statement.line);
        if (readBody(statement, {"else", "endfor"}, true) == "else")
            readBody(statement, {"endfor"}, isInLoop_);
    }

    void readSet(Statement& statement) {
        statement.kind = Statement::Kind::Set;
        Expression assigned = target();
        if (assigned.kind == Expression::Kind::Variable && accept("."))
            assigned = make(Expression::Kind::Attribute, all(std::move(assigned)), name());
        statement.expressions.push_back(std::move(assigned));
        if (accept("="))
            statement.expressions.push_back(tuple());
        else
            readCapture(statement, {Expression::Kind::Body}, "endset");
    }

    void readCapture(Statement& statement, Expression value, std::string_view end) {
        while (accept("|"))
            value = filter(std::move(value));
        statement.expressions.push_back(std::move(value));
        readBody(statement, {end}, false);
    }

    void readWith(Statement& statement) {
        statement.kind = Statement::Kind::With;
        while (peek().kind != Lexeme::Kind::Close) {
            if (!statement.expressions.empty())
                expect(",");
            std::string variable = name();
            expect("=");
            statement.expressions.push_back(make(Expression::Kind::Keyword, all(expression()), std::move(variable)));
        }
        readBody(statement, {"endwith"}, isInLoop_);
    }

    void readMacro(Statement& statement) {
        statement.kind = Statement::Kind::Macro;
        statement.expressions.push_back(make(Expression::Kind::Variable, {}, name()));
        expect("(");
        while (!accept(")")) {
            std::string parameter = name();
            auto fallback = accept("=") ? all(expression()) : all();
            statement.expressions.push_back(make(Expression::Kind::Keyword, std::move(fallback), std::move(parameter)));
            if (!sees(")"))
                expect(",");
        }
        readBody(statement, {"endmacro"}, false);
    }

    /// A variable, or a tuple of targets.
    Expression target() {
        const Nesting nesting(blockDepth_, maxBlockDepth);
        std::vector<Expression> targets;
        do {
            const bool isBracketed = accept("(");
            targets.push_back(isBracketed ? target() : make(Expression::Kind::Variable, {}, name()));
            if (isBracketed)
                expect(")");
        } while (accept(","));
        return targets.size() == 1 ? std::move(targets.front()) : make(Expression::Kind::Tuple, std::move(targets));
    }

    int blockDepth_ = 0;
    bool isInLoop_ = false;
};

} // namespace

Block parse(std::string_view source) {
    return Parser(lex(source)).block({});
}

} // namespace parlor::jinja
