#include "engine/base/fail.h"
#include "engine/text/jinja/builtins.h"
#include "engine/text/jinja/objects.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/syntax.h"
#include "engine/text/jinja/template.h"

#include <algorithm>

namespace parlor::jinja {
namespace {

constexpr int maxEvaluationDepth = 500;

/// Thrown by raise_exception().
class Raised : public Error {
public:
    using Error::Error;
};

/// The variables of the template, or of one loop, macro or captured block. An `if` has none of its own.
struct Scope : std::enable_shared_from_this<Scope> {
    std::shared_ptr<Scope> parent;
    std::vector<std::pair<std::string_view, Value>> variables;

    std::shared_ptr<Scope> child() {
        auto inner = std::make_shared<Scope>();
        inner->parent = shared_from_this();
        return inner;
    }

    Value* find(std::string_view name) {
        Budget::spend(variables.size() / 16);
        for (auto& variable : variables)
            if (variable.first == name)
                return &variable.second;
        return nullptr;
    }

    Value get(std::string_view name) {
        for (Scope* scope = this; scope; scope = scope->parent.get())
            if (const Value* found = scope->find(name))
                return *found;
        return Value::undefined(name);
    }

    void set(std::string_view name, Value value) {
        if (Value* found = find(name))
            *found = std::move(value);
        else
            variables.emplace_back(name, std::move(value));
    }
};

class Evaluator {
public:
    Evaluator(const Variables& variables, std::chrono::system_clock::time_point now) {
        globals_->set("range", Function::make(makeRange));
        globals_->set("dict", Function::make([](const Arguments& a) { return Value(makeEntries(a)); }));
        globals_->set("namespace", Function::make([this](const Arguments& a) {
                          return Value(namespaces_.emplace_back(std::make_shared<Namespace>(makeEntries(a))));
                      }));
        globals_->set("strftime_now", Function::make([now](const Arguments& a) {
                          return formatTime(now, a.bind("format")[0].text());
                      }));
        globals_->set("raise_exception", Function::make([](const Arguments& a) -> Value {
                          throw Raised(std::string(toText(a.bind("message")[0]).view()));
                      }));
        for (const auto& [name, value] : variables)
            globals_->set(name, value);
    }

    ~Evaluator() {
        // Namespaces can form cycles, and chains too long to destroy by recursion.
        for (const auto& space : namespaces_)
            space->clear();
    }

    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;

    Text render(const Block& block) try { return capture(block, *globals_); } catch (const Runaway&) {
        throw;
    } catch (const Raised& raised) {
        fail("The chat template refuses this conversation: {}", raised.what());
    } catch (const Error& error) {
        fail("The chat template failed on line {}: {}.", line_, error.what());
    }

private:
    enum class Flow { Next, Break, Continue };

    /// What a macro needs beyond its statement. The evaluator owns it, since the scope in turn holds the macro.
    struct Closure {
        explicit Closure(Scope& defining) : scope(defining.shared_from_this()) {}

        std::shared_ptr<Scope> scope;
        Budget::Memory memory{sizeof(Scope) + scope->variables.size() * sizeof(scope->variables.front())};
    };

    Text capture(const Block& block, Scope& outer) {
        Text out;
        run(block, *outer.child(), out);
        return out;
    }

    Flow run(const Block& block, Scope& scope, Text& out) {
        const Nesting nesting(depth_, maxEvaluationDepth);
        Budget::spend(1 + block.size());
        for (const Statement& statement : block)
            if (const Flow flow = run(statement, scope, out); flow != Flow::Next)
                return flow;
        return Flow::Next;
    }

    Flow run(const Statement& statement, Scope& scope, Text& out) {
        line_ = statement.line;
        const auto& expressions = statement.expressions;
        switch (statement.kind) {
        case Statement::Kind::Print:
            print(out, valueOf(statement, scope));
            break;
        case Statement::Kind::Set:
            store(expressions[0], valueOf(statement, scope), scope);
            break;
        case Statement::Kind::If:
            for (std::size_t branch = 0; branch < statement.blocks.size(); ++branch)
                if (branch == expressions.size() || evaluate(expressions[branch], scope).isTrue())
                    return run(statement.blocks[branch], scope, out);
            break;
        case Statement::Kind::For:
            return runLoop(statement, scope, out);
        case Statement::Kind::With: {
            const auto inner = scope.child();
            for (const Expression& keyword : expressions)
                inner->set(keyword.name, evaluate(keyword, scope));
            return run(statement.blocks[0], *inner, out);
        }
        case Statement::Kind::Macro: {
            Scope* defining = closures_.emplace_back(std::make_unique<Closure>(scope))->scope.get();
            scope.set(expressions[0].name, Function::make([this, &statement, defining](const Arguments& arguments) {
                          return callMacro(statement, *defining, arguments);
                      }));
            break;
        }
        case Statement::Kind::Break:
            return Flow::Break;
        case Statement::Kind::Continue:
            return Flow::Continue;
        }
        return Flow::Next;
    }

    Value valueOf(const Statement& statement, Scope& scope) {
        if (statement.blocks.empty())
            return evaluate(statement.expressions.back(), scope);
        const auto inner = scope.child();
        inner->set(bodyName, capture(statement.blocks[0], scope));
        return evaluate(statement.expressions.back(), *inner);
    }

    Flow runLoop(const Statement& statement, Scope& scope, Text& out) {
        const auto& expressions = statement.expressions;
        const auto holds = [&](const Value& item) {
            const auto trial = scope.child();
            store(expressions[0], item, *trial);
            return evaluate(expressions[2], *trial).isTrue();
        };
        const auto loop = std::make_shared<Loop>(iterate(evaluate(expressions[1], scope)),
                                                 expressions.size() > 2 ? Loop::Condition(holds) : nullptr);
        const Value loopVariable(loop);
        const auto inner = scope.child();
        // Jinja runs `else` unless the body once reached its end.
        bool hasCompleted = false;
        Flow flow = Flow::Next;
        for (const Value* item = nullptr; flow != Flow::Break && (item = loop->advance()) != nullptr;) {
            inner->variables.clear();
            inner->set("loop", loopVariable);
            store(expressions[0], *item, *inner);
            flow = run(statement.blocks[0], *inner, out);
            hasCompleted |= flow == Flow::Next;
        }
        loop->finish();
        return !hasCompleted && statement.blocks.size() > 1 ? run(statement.blocks[1], *scope.child(), out)
                                                            : Flow::Next;
    }

    Value callMacro(const Statement& macro, Scope& defining, const Arguments& arguments) {
        const auto parameters = std::span(macro.expressions).subspan(1);
        Budget::spend(8 + parameters.size());
        std::vector<std::string_view> names;
        for (const Expression& parameter : parameters)
            names.emplace_back(parameter.name);
        Items values(names.size());
        arguments.bindTo(names, values);

        const auto scope = defining.child();
        for (std::size_t i = 0; i < names.size(); ++i) {
            const bool usesDefault = !values[i].isGiven() && !parameters[i].operands.empty();
            scope->set(names[i],
                       usesDefault ? evaluate(parameters[i], *scope) : values[i].orElse(Value::undefined(names[i])));
        }
        const int callingLine = line_;
        Text out;
        run(macro.blocks[0], *scope, out);
        line_ = callingLine;
        return out;
    }

    void store(const Expression& target, Value value, Scope& scope) {
        if (target.kind == Expression::Kind::Variable)
            return scope.set(target.name, std::move(value));
        if (target.kind == Expression::Kind::Attribute) {
            const Value owner = evaluate(target.operands[0], scope);
            auto* space = dynamic_cast<Namespace*>(owner.object());
            if (!space)
                owner.failAs("a namespace to assign to");
            return space->set(target.name, std::move(value));
        }
        const Value list = iterate(value);
        if (list.items().size() != target.operands.size())
            fail("{} values cannot be unpacked into {} variables", list.items().size(), target.operands.size());
        Budget::spend(target.operands.size());
        for (std::size_t i = 0; i < target.operands.size(); ++i)
            store(target.operands[i], list.items()[i], scope);
    }

    Value evaluate(const Expression& expression, Scope& scope) {
        using Kind = Expression::Kind;
        const Nesting nesting(depth_, maxEvaluationDepth);
        Budget::spend(1);
        const auto operand = [&](std::size_t index) { return evaluate(expression.operands[index], scope); };
        switch (expression.kind) {
        case Kind::Constant:
            return expression.value;
        case Kind::Variable:
            return scope.get(expression.name);
        case Kind::Body:
            return scope.get(bodyName);
        case Kind::Keyword:
            return operand(0);
        case Kind::Attribute:
            return getAttribute(operand(0), expression.name);
        case Kind::Not:
            return !operand(0).isTrue();
        case Kind::And:
        case Kind::Or: {
            const Value left = operand(0);
            return left.isTrue() == (expression.kind == Kind::Or) ? left : operand(1);
        }
        case Kind::Conditional:
            return operand(operand(0).isTrue() ? 1 : 2);
        case Kind::Item:
        case Kind::Binary: {
            const Value left = operand(0);
            const Value right = operand(1);
            return expression.kind == Kind::Item ? getItem(left, right) : apply(expression.operators[0], left, right);
        }
        case Kind::Comparison:
            return compareChain(expression, scope);
        case Kind::Call:
        case Kind::Filter:
        case Kind::Test:
            return call(expression, scope);
        case Kind::List:
        case Kind::Tuple:
        case Kind::Dict:
        case Kind::Slice:
            break;
        }
        return collect(expression, scope);
    }

    bool compareChain(const Expression& chain, Scope& scope) {
        Value left = evaluate(chain.operands[0], scope);
        for (std::size_t i = 0; i < chain.operators.size(); ++i) {
            Value right = evaluate(chain.operands[i + 1], scope);
            if (!apply(chain.operators[i], left, right).isTrue())
                return false;
            left = std::move(right);
        }
        return true;
    }

    Value collect(const Expression& expression, Scope& scope) {
        Items values;
        for (const Expression& operand : expression.operands)
            values.push_back(evaluate(operand, scope));
        if (expression.kind == Expression::Kind::Slice)
            return getSlice(values[0], values[1], values[2], values[3]);
        if (expression.kind != Expression::Kind::Dict)
            return {std::move(values), expression.kind == Expression::Kind::Tuple ? ListKind::Tuple : ListKind::List};
        Entries entries;
        for (std::size_t i = 0; i < values.size(); i += 2)
            assign(entries, values[i], values[i + 1]);
        return Value(std::move(entries));
    }

    Value call(const Expression& expression, Scope& scope) {
        const Value subject = evaluate(expression.operands[0], scope);
        Arguments arguments{expression.kind == Expression::Kind::Call ? expression.operands[0].name : expression.name};
        for (const Expression& argument : std::span(expression.operands).subspan(1)) {
            if (argument.kind == Expression::Kind::Keyword)
                arguments.named.emplace_back(argument.name, evaluate(argument, scope));
            else
                arguments.positional.push_back(evaluate(argument, scope));
        }
        if (expression.kind == Expression::Kind::Filter)
            return applyFilter(subject, arguments);
        if (expression.kind == Expression::Kind::Test)
            return applyTest(subject, arguments);
        if (subject.isUndefined())
            fail("the function or method '{}' is not supported", arguments.callee);
        if (!subject.object())
            subject.failAs("a function");
        return subject.object()->call(arguments);
    }

    /// The variable that holds a statement's captured block. No template can spell it.
    static constexpr std::string_view bodyName = "<body>";

    std::shared_ptr<Scope> globals_ = std::make_shared<Scope>();
    std::vector<std::shared_ptr<Namespace>> namespaces_;
    std::vector<std::unique_ptr<Closure>> closures_;
    int depth_ = 0;
    int line_ = 0;
};

} // namespace

Template::Template(std::string_view source) : statements_(std::make_shared<const Block>(parse(source))) {}

Text Template::render(const Variables& variables, std::chrono::system_clock::time_point now,
                      const Limits& limits) const {
    const Budget budget(limits);
    return Evaluator(variables, now).render(*statements_);
}

} // namespace parlor::jinja
