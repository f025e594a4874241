#pragma once

#include "engine/text/jinja/operators.h"

namespace parlor::jinja {

struct Expression {
    enum class Kind {
        Constant,    ///< `value`
        Variable,    ///< `name`
        List,        ///< The items.
        Tuple,       ///< The items.
        Dict,        ///< Keys and values in turn.
        Attribute,   ///< `name` of the operand.
        Item,        ///< The container and the key.
        Slice,       ///< The container, start, stop and step.
        Call,        ///< The callee, then the arguments.
        Filter,      ///< `name`; the input, then the arguments.
        Test,        ///< `name`; the input, then the arguments.
        Keyword,     ///< An argument or a parameter called `name`, and its value if it has one.
        Body,        ///< The rendered body of the statement that holds this expression.
        Not,         ///< One operand.
        And,         ///< Two operands.
        Or,          ///< Two operands.
        Binary,      ///< Two operands and one operator.
        Comparison,  ///< A chain, with an operator between every two operands.
        Conditional, ///< The condition, then the value if it holds and the value if not.
    };

    Kind kind = Kind::Constant;
    std::vector<Expression> operands = {};
    std::string name = {};
    Value value = {};
    std::vector<Operator> operators = {};
    int height = 1;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
    enum class Kind {
        Print, ///< The value, which may read the block as its Body.
        If,    ///< A block for each condition, then perhaps one for `else`.
        For,   ///< The target, the items and perhaps a condition; the body, then perhaps a block for `else`.
        Set,   ///< The target and the value, which may read the block as its Body.
        With,  ///< Keywords, and the block that sees them.
        Macro, ///< A Variable that names it, then a Keyword for each parameter; the body.
        Break,
        Continue,
    };

    Kind kind = Kind::Print;
    int line = 0;
    std::vector<Expression> expressions = {};
    std::vector<Block> blocks = {};
};

/// Throws an Error that gives the line of a syntax error, or names a tag that is not supported.
Block parse(std::string_view source);

} // namespace parlor::jinja
