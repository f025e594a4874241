#pragma once

#include "engine/decode/schema/characters.h"
#include "engine/decode/schema/conjunction.h"

#include <functional>
#include <map>

namespace parlor::schema {

/// How strings are written.
struct Quoting {
    Grammar::Rule quote; ///< Before and after.
    Escapes escapes = Escapes::Json;
    std::string_view avoided = {}; ///< Without escapes, the text that would end the string.
};

/// How values are written: as JSON, or in one of its likenesses that models call tools in.
struct Notation {
    Quoting strings;
    bool hasBareKeys = false;
    bool takesPython = false; ///< True, False and None may stand for JSON's words.
    /// Properties may come in the model's own order, so that it cannot lose one by writing a later one first.
    bool hasAnyOrder = false;
    /// Nothing that the schema provides for is taken away. An object that may have properties besides the named ones is
    /// left free, and members() throws an Error for it.
    /// A string may hold bare line breaks and tabs, or have Python's single quotes, and an integer may be long.
    bool isForgiving = false;
};

/// Bounded, or a model that is kept from what it would rather write pads for ever.
Grammar::Rule whiteSpaceRule(Grammar& grammar);

/// Turns a JSON Schema into rules whose every text fits it. An object that names some properties gets no others.
class Compiler {
public:
    using Rule = Grammar::Rule;
    using MemberRule = std::function<Rule(const std::string& name, Rule value)>;

    /// A strict one throws an Error that names a keyword which it cannot enforce. Any other passes over it.
    Compiler(Grammar& grammar, const Json& schema, const Notation& notation, bool isStrict);

    /// A value that fits the schema, and is of one of the types.
    Rule value(unsigned types = AnyType);

    /// The properties of an object that fits the schema, without its braces. `strings` is for the values that are
    /// strings themselves.
    Rule members(const MemberRule& member, Rule separator, const Quoting& strings);

private:
    struct Member {
        Rule rule;
        bool isRequired;
    };

    Rule value(const Conjunction& schema, const Quoting& strings, unsigned types = AnyType);
    Rule branches(const Conjunction& schema, const Json& list, const Quoting& strings, unsigned types);
    Rule ofTypes(const Conjunction& schema, const Quoting& strings, unsigned types);
    Rule listed(const Conjunction& schema, std::span<const Json* const> values, const Quoting& strings);
    /// Those of the listed values that fit the schema's other keywords too.
    std::vector<const Json*> fitting(const Conjunction& schema, std::span<const Json* const> values);
    Rule literal(const Json& value, const Quoting& strings);
    Rule key(const std::string& name);
    Rule number(const Conjunction& schema, bool isInteger);
    Rule string(const Conjunction& schema, const Quoting& strings);
    Rule array(const Conjunction& schema);
    /// Empty if an array's items need not differ, or cannot be made to.
    std::optional<Rule> distinctItems(const Conjunction& schema, int least, int most);
    Rule object(const Conjunction& schema);
    Rule members(const Conjunction& schema, const MemberRule& member, Rule separator, const Quoting& strings);
    Rule inOrder(const std::vector<Member>& members, Rule separator);
    Rule inAnyOrder(const std::vector<Member>& members, Rule separator);
    Rule enclosed(std::string_view open, Rule inside, std::string_view close);

    bool takesSingleQuotes(const Quoting& strings) const;
    void checkKeywords(const Conjunction& schema) const;
    void cannotEnforce(std::string_view keyword, std::string_view reason) const;

    Grammar& grammar_;
    Conjunction root_;
    Conjunction anything_;
    Notation notation_;
    bool isStrict_;
    Rule space_;
    Rule comma_;
    Rule colon_;
    std::map<Escapes, Rule> anyCharacter_;
    std::map<std::tuple<std::vector<const Json*>, Rule, unsigned>, Rule> compiled_;
    int depth_ = 0;
    int anyOrdersLeft_ = 4; ///< Each takes up to a thousand rules.
};

/// Throws an Error if the text is not JSON, or is too large for a schema.
Json parse(std::string_view text);

} // namespace parlor::schema
