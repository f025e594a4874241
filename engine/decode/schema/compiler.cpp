#include "engine/decode/schema/compiler.h"

#include "engine/base/fail.h"
#include "engine/decode/matcher.h"
#include "engine/decode/schema/few_values.h"
#include "engine/decode/schema/lengths.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace parlor::schema {
namespace {

using Rule = Grammar::Rule;

constexpr int deepestSchema = 128;
constexpr std::size_t mostSchemas = 20'000;
constexpr std::size_t mostExclusiveBranches = 128;
constexpr int deepestIndent = 20;
constexpr int longestInteger = 80;
constexpr std::ptrdiff_t mostCountedMembers = 6;

/// What these cost, in the comparisons that a grammar counts.
constexpr std::size_t matcherPlaceWork = 50;
constexpr std::size_t patternByteWork = 25;
constexpr std::size_t writtenWeightWork = 32;

/// The keywords that narrow a schema in ways that these rules cannot, with the types that each bears on. A keyword that
/// is neither here nor read below is an annotation.
constexpr std::pair<const char*, unsigned> unsupported[] = {
    {"not", AnyType},
    {"if", AnyType},
    {"$dynamicRef", AnyType},
    {"$recursiveRef", AnyType},
    {"contains", Array},
    {"unevaluatedItems", Array},
    {"dependencies", Object},
    {"dependentRequired", Object},
    {"dependentSchemas", Object},
    {"patternProperties", Object},
    {"unevaluatedProperties", Object},
};

/// Whether an object's schema provides for properties that its `properties` and `required` do not name.
bool invitesOthers(const Conjunction& schema) {
    static constexpr const char* naming[] = {"patternProperties", "if", "dependencies", "dependentSchemas"};
    return std::ranges::any_of(naming, [&](const char* keyword) { return schema.has(keyword); }) ||
           (!schema.propertyNames().empty() && schema.has("additionalProperties") &&
            schema.property(std::nullopt).types() != 0);
}

bool isAnyString(const Conjunction& schema) {
    return std::ranges::none_of(std::array{"minLength", "maxLength", "pattern", "format"},
                                [&](const char* keyword) { return schema.has(keyword); });
}

/// Empty if none of the pattern's strings has such a length. Throws an Error that says why it cannot be enforced.
std::optional<Rule> withinLengths(Grammar& grammar, const Pattern& pattern, int shortest, int longest) {
    if (pattern.strings.shortest >= shortest && (longest == Grammar::unbounded || pattern.strings.longest <= longest))
        return pattern.strings.rule;
    std::optional<Rule> rule;
    const auto build = [&] {
        rule = stringsOfLengths(grammar, pattern, shortest, longest);
        return rule.value_or(pattern.strings.rule);
    };
    if (!grammar.attempt(build))
        fail(R"(it is too large together with "minLength" and "maxLength")");
    return rule;
}

/// Any string, as Python prints one.
Rule singleQuotedRule(Grammar& grammar) {
    const Rule plain = characterRule(grammar, allBut({{0, 0x1F}, {'\'', '\''}, {'\\', '\\'}}), Escapes::None);
    const Rule escaped = grammar.sequence({grammar.text("\\"), grammar.oneOf("\\'\"nrt")});
    return grammar.sequence({grammar.text("'"), grammar.repeat(grammar.choice({plain, escaped})), grammar.text("'")});
}

} // namespace

Rule whiteSpaceRule(Grammar& grammar) {
    const Rule newLine = grammar.sequence({grammar.text("\n"), grammar.repeat(grammar.oneOf(" \t"), 0, deepestIndent)});
    return grammar.optional(grammar.choice({grammar.text(" "), newLine}));
}

Compiler::Compiler(Grammar& grammar, const Json& schema, const Notation& notation, bool isStrict)
    : grammar_(grammar), root_(schema, grammar), anything_(root_), notation_(notation), isStrict_(isStrict),
      space_(whiteSpaceRule(grammar)), comma_(grammar.sequence({grammar.text(","), space_})),
      colon_(grammar.sequence({grammar.text(":"), space_})) {
    root_.add(schema);
}

Rule Compiler::value(unsigned types) {
    return value(root_, notation_.strings, types);
}

Rule Compiler::members(const MemberRule& member, Rule separator, const Quoting& strings) {
    checkKeywords(root_);
    for (const char* keyword : {"anyOf", "oneOf", "enum", "const"})
        if (root_.has(keyword) && (isStrict_ || notation_.isForgiving))
            refuseKeyword(keyword, "this model's calls cannot have it around their arguments");
    if (notation_.isForgiving &&
        (invitesOthers(root_) || (root_.propertyNames().empty() && root_.property(std::nullopt).types() != 0)))
        refuseKeyword("properties", "it does not name them all");
    return members(root_, member, separator, strings);
}

Rule Compiler::value(const Conjunction& schema, const Quoting& strings, unsigned types) {
    const auto [entry, isNew] = compiled_.try_emplace({schema.identity(), strings.quote, types});
    if (!isNew)
        return entry->second;
    if (++depth_ > deepestSchema || compiled_.size() > mostSchemas)
        fail("The schema is too large to enforce.");
    const Rule rule = entry->second = grammar_.choice({});
    checkKeywords(schema);

    if (const Json* any = schema.openBranches("anyOf")) {
        grammar_.addOption(rule, branches(schema, *any, strings, types));
    } else if (const Json* one = schema.openBranches("oneOf")) {
        bool areApart = one->size() <= mostExclusiveBranches;
        for (auto first = one->begin(); first != one->end(); ++first)
            for (auto second = one->begin(); areApart && second != first; ++second)
                areApart = schema.taking(*one, *first).excludes(schema.taking(*one, *second));
        if (!areApart)
            cannotEnforce("oneOf", "a value might fit two of its branches, so use \"anyOf\"");
        grammar_.addOption(rule, branches(schema, *one, strings, types));
    } else if (const auto values = schema.values()) {
        grammar_.addOption(rule, listed(schema, *values, strings));
    } else {
        grammar_.addOption(rule, ofTypes(schema, strings, types & schema.types()));
    }
    --depth_;
    return rule;
}

Rule Compiler::branches(const Conjunction& schema, const Json& list, const Quoting& strings, unsigned types) {
    std::vector<Rule> options;
    for (const Json& branch : list)
        options.push_back(value(schema.taking(list, branch), strings, types));
    return grammar_.choice(std::move(options));
}

Rule Compiler::ofTypes(const Conjunction& schema, const Quoting& strings, unsigned types) {
    std::vector<Rule> options;
    for (const Json& word : {Json(), Json(true), Json(false)})
        if ((types & typeOf(word)) != 0)
            options.push_back(literal(word, strings));
    if ((types & Integer) != 0)
        options.push_back(number(schema, (types & Fraction) == 0));
    if ((types & String) != 0) {
        options.push_back(grammar_.sequence({strings.quote, string(schema, strings), strings.quote}));
        if (takesSingleQuotes(strings) && isAnyString(schema))
            options.push_back(singleQuotedRule(grammar_));
    }
    if ((types & Array) != 0)
        options.push_back(array(schema));
    if ((types & Object) != 0)
        options.push_back(object(schema));
    return grammar_.choice(std::move(options));
}

Rule Compiler::listed(const Conjunction& schema, std::span<const Json* const> values, const Quoting& strings) {
    std::vector<Rule> options;
    for (const Json* value : fitting(schema, values))
        options.push_back(literal(*value, strings));
    return grammar_.choice(std::move(options));
}

std::vector<const Json*> Compiler::fitting(const Conjunction& schema, std::span<const Json* const> values) {
    static constexpr const char* narrowing[] = {"minimum",    "maximum",     "exclusiveMinimum", "exclusiveMaximum",
                                                "multipleOf", "minLength",   "maxLength",        "pattern",
                                                "format",     "items",       "prefixItems",      "minItems",
                                                "maxItems",   "uniqueItems", "required",         "properties"};
    unsigned types = 0;
    for (const Json* value : values) {
        grammar_.spend(writtenWeightWork * weightOf(*value));
        types |= value->is_number() ? Integer | Fraction : typeOf(*value);
    }
    // The other keywords' rule can tell, from a value's JSON. Arrays and objects may have a rule for another notation.
    const bool readsJson = notation_.strings.escapes == Escapes::Json || (types & (Array | Object)) == 0;
    if (!readsJson || std::ranges::none_of(narrowing, [&](const char* keyword) { return schema.has(keyword); }))
        return {values.begin(), values.end()};
    Matcher others(grammar_, ofTypes(schema, {grammar_.text("\"")}, types & schema.types()));
    std::vector<const Json*> kept;
    for (const Json* value : values)
        if (others.isComplete(others.after(others.start(), value->dump())))
            kept.push_back(value);
    grammar_.spend(matcherPlaceWork * others.work());
    return kept;
}

Rule Compiler::literal(const Json& value, const Quoting& strings) {
    if (value.is_structured()) {
        std::vector<Rule> parts;
        for (const auto& item : value.items()) {
            if (!parts.empty())
                parts.push_back(comma_);
            if (value.is_object())
                parts.push_back(key(item.key()));
            parts.push_back(literal(item.value(), notation_.strings));
        }
        const Rule inside = grammar_.sequence(std::move(parts));
        return value.is_object() ? enclosed("{", inside, "}") : enclosed("[", inside, "]");
    }
    std::string text = value.dump();
    if (value.is_string()) {
        text = strings.escapes == Escapes::Json ? text.substr(1, text.size() - 2) : value.get<std::string>();
        const Rule quoted = grammar_.sequence({strings.quote, grammar_.text(text), strings.quote});
        const bool hasSingle = takesSingleQuotes(strings) && text.find_first_of("'\\") == std::string::npos;
        return hasSingle ? grammar_.choice({quoted, grammar_.text("'" + text + "'")}) : quoted;
    }
    if (!notation_.takesPython || value.is_number())
        return grammar_.text(text);
    return grammar_.choice({grammar_.text(text), grammar_.text(value.is_null() ? "None"
                                                               : value == true ? "True"
                                                                               : "False")});
}

Rule Compiler::key(const std::string& name) {
    return grammar_.sequence({notation_.hasBareKeys ? grammar_.text(name) : literal(name, notation_.strings), colon_});
}

Rule Compiler::number(const Conjunction& schema, bool isInteger) {
    const auto low = schema.lowerBound();
    const auto high = schema.upperBound();
    const auto divisor = schema.divisor();
    if (!divisor) {
        cannotEnforce("multipleOf", "it must be a positive integer of up to 18 digits");
    } else if (*divisor > 1) {
        const auto build = [&, by = *divisor] { return multiplesRule(grammar_, low, high, by); };
        if (const auto multiples = grammar_.attempt(build))
            return *multiples;
        cannotEnforce("multipleOf", R"(it is too large for this range, which "minimum" and "maximum" can narrow)");
    }
    const Rule usual = numberRule(grammar_, low, high, isInteger || (divisor && schema.has("multipleOf")));
    if (!notation_.isForgiving || high || low.value_or(Bound()).value >= 1e18L)
        return usual;
    return grammar_.choice({usual, grammar_.sequence({grammar_.range('1', '9'),
                                                      grammar_.repeat(grammar_.range('0', '9'), 18, longestInteger)})});
}

Rule Compiler::string(const Conjunction& schema, const Quoting& strings) {
    const int shortest = schema.least("minLength");
    const int longest = schema.most("maxLength");
    std::optional<Rule> patterned;
    for (const char* keyword : {"pattern", "format"}) {
        for (const Json* given : schema.all(keyword, String)) {
            grammar_.spend(patternByteWork * given->get_ref<const std::string&>().size());
            try {
                const auto text = given->get<std::string>();
                const auto pattern = keyword == std::string_view("format") ? patternOfFormat(text) : text;
                if (!pattern)
                    continue;
                if (patterned)
                    fail("the string has another pattern or format");
                patterned =
                    withinLengths(grammar_, stringsMatching(grammar_, *pattern, strings.escapes), shortest, longest);
                // A format's pattern leaves out its rarer forms, one of which might fit.
                if (!patterned && keyword == std::string_view("format"))
                    fail(R"(its usual form has no length that "minLength" and "maxLength" allow)");
                if (!patterned)
                    patterned = grammar_.choice({});
            } catch (const Error& error) {
                cannotEnforce(keyword, error.what());
            }
        }
    }
    if (patterned)
        return *patterned;
    if (strings.escapes != Escapes::Json && shortest == 0 && longest == Grammar::unbounded)
        return grammar_.textWithout(strings.avoided);
    if (!anyCharacter_.contains(strings.escapes)) {
        const Rule character = anyCharacterRule(grammar_, strings.escapes);
        anyCharacter_[strings.escapes] =
            notation_.isForgiving ? grammar_.choice({character, grammar_.oneOf("\n\t")}) : character;
    }
    return grammar_.repeat(anyCharacter_[strings.escapes], shortest, longest);
}

Rule Compiler::array(const Conjunction& schema) {
    const int least = schema.least("minItems");
    const int most = schema.most("maxItems");
    const int prefix = std::min(static_cast<int>(schema.prefixLength()), most);
    const Rule other = value(schema.item(prefix), notation_.strings);
    if (const auto distinct = distinctItems(schema, least, most))
        return enclosed("[", *distinct, "]");
    if (prefix == 0)
        return enclosed("[", grammar_.list(other, comma_, least, most), "]");

    Rule rest = grammar_.repeat(grammar_.sequence({comma_, other}), std::max(least - prefix, 0),
                                most == Grammar::unbounded ? most : most - prefix);
    for (int index = prefix - 1; index >= 0; --index) {
        rest = grammar_.sequence(
            {index > 0 ? comma_ : grammar_.text(""), value(schema.item(index), notation_.strings), rest});
        rest = index < least ? rest : grammar_.optional(rest);
    }
    return enclosed("[", rest, "]");
}

std::optional<Rule> Compiler::distinctItems(const Conjunction& schema, int least, int most) {
    if (most <= 1 ||
        std::ranges::none_of(schema.all("uniqueItems"), [](const Json* unique) { return *unique == true; }))
        return std::nullopt;
    if (schema.prefixLength() > 0) {
        cannotEnforce("uniqueItems", "the first items have schemas of their own");
        return std::nullopt;
    }
    const auto values = fewValuesOf(schema.item(0), std::bind_front(&Compiler::fitting, this), grammar_);
    if (!values) {
        cannotEnforce("uniqueItems",
                      fmt::format("the items are not among {} values that can be listed", Grammar::mostDistinct));
        return std::nullopt;
    }
    std::vector<Rule> items;
    items.reserve(values->size());
    for (const Json& value : *values)
        items.push_back(literal(value, notation_.strings));
    return grammar_.distinctList(std::move(items), comma_, least, most);
}

Rule Compiler::object(const Conjunction& schema) {
    if (notation_.isForgiving && invitesOthers(schema))
        return value(anything_, notation_.strings, Object);
    if (!schema.propertyNames().empty()) {
        const auto member = [&](const std::string& name, Rule value) { return grammar_.sequence({key(name), value}); };
        return enclosed("{", members(schema, member, comma_, notation_.strings), "}");
    }
    // A repeated key would count once.
    const int least = schema.least("minProperties");
    if (least > 1)
        cannotEnforce("minProperties", "it is over 1");
    const Rule name = notation_.hasBareKeys ? stringsMatching(grammar_, R"(^[\w-]+$)", Escapes::None).strings.rule
                                            : value(schema.under("propertyNames"), notation_.strings, String);
    const Rule member = grammar_.sequence({name, colon_, value(schema.property(std::nullopt), notation_.strings)});
    return enclosed("{", grammar_.list(member, comma_, least, schema.most("maxProperties")), "}");
}

Rule Compiler::members(const Conjunction& schema, const MemberRule& member, Rule separator, const Quoting& strings) {
    const std::vector<std::string> names = schema.propertyNames();
    const auto required = std::ranges::count_if(names, [&](const auto& name) { return schema.requiresProperty(name); });
    const bool hasAnyOrder =
        notation_.hasAnyOrder && names.size() > 1 && required <= mostCountedMembers && anyOrdersLeft_-- > 0;
    std::vector<Member> all;
    all.reserve(names.size());
    for (const std::string& name : names)
        all.push_back({member(name, value(schema.property(name), strings)), schema.requiresProperty(name)});
    if (schema.least("minProperties") > required)
        cannotEnforce("minProperties", "fewer properties are required");
    if (schema.most("maxProperties") < std::ssize(names))
        cannotEnforce("maxProperties", "more properties are named");
    if (schema.has("propertyNames"))
        cannotEnforce("propertyNames", "the object also names properties");
    return hasAnyOrder ? inAnyOrder(all, separator) : inOrder(all, separator);
}

Rule Compiler::inOrder(const std::vector<Member>& members, Rule separator) {
    // From the last property back: what may follow an earlier property, and what may come when there is none.
    Rule later = grammar_.text("");
    Rule first = later;
    for (auto member = members.rbegin(); member != members.rend(); ++member) {
        const Rule onwards = grammar_.sequence({member->rule, later});
        const Rule separated = grammar_.sequence({separator, onwards});
        first = member->isRequired ? onwards : grammar_.choice({onwards, first});
        later = member->isRequired ? separated : grammar_.choice({separated, later});
    }
    return first;
}

Rule Compiler::inAnyOrder(const std::vector<Member>& members, Rule separator) {
    // There is a rule for each set of the counted members. Of many, the optional ones are not counted, and may repeat.
    std::vector<Rule> counted;
    std::vector<Rule> others;
    std::size_t required = 0;
    for (const Member& member : members) {
        required |= member.isRequired ? std::size_t{1} << counted.size() : 0;
        (member.isRequired || std::ssize(members) <= mostCountedMembers ? counted : others).push_back(member.rule);
    }
    const Rule other = grammar_.choice(std::move(others));
    const Rule nothing = grammar_.text("");
    std::vector<Rule> after(std::size_t{1} << counted.size());
    Rule next = nothing;
    for (std::size_t written = after.size(); written-- > 0;) {
        after[written] = grammar_.choice({});
        next = grammar_.choice({grammar_.sequence({other, after[written]})});
        for (std::size_t index = 0; index < counted.size(); ++index)
            if (const std::size_t bit = std::size_t{1} << index; (written & bit) == 0)
                grammar_.addOption(next, grammar_.sequence({counted[index], after[written | bit]}));
        grammar_.addOption(after[written], grammar_.sequence({separator, next}));
        if ((written & required) == required)
            grammar_.addOption(after[written], nothing);
    }
    return required == 0 ? grammar_.optional(next) : next;
}

Rule Compiler::enclosed(std::string_view open, Rule inside, std::string_view close) {
    return grammar_.sequence({grammar_.text(open), space_, inside, space_, grammar_.text(close)});
}

bool Compiler::takesSingleQuotes(const Quoting& strings) const {
    return notation_.isForgiving && notation_.takesPython && strings.escapes == Escapes::Json;
}

void Compiler::checkKeywords(const Conjunction& schema) const {
    const unsigned types = schema.types();
    for (const auto& [keyword, affected] : unsupported)
        if ((types & affected) != 0 && schema.has(keyword))
            cannotEnforce(keyword, "it is not supported");
}

void Compiler::cannotEnforce(std::string_view keyword, std::string_view reason) const {
    if (isStrict_)
        refuseKeyword(keyword, reason);
}

Json parse(std::string_view text) {
    checkJson("The schema", text, limits::requestJson);
    Json document = Json::parse(text, nullptr, false);
    if (document.is_discarded())
        fail("The schema is not valid JSON.");
    return document;
}

} // namespace parlor::schema
