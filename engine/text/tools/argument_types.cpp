#include "engine/text/tools/argument_types.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

using Json = nlohmann::ordered_json;

/// Tools that are made from Python's signatures often have its names for the types, and Gemini's are in capitals. Any
/// unknown name stands for a string, which leaves the text as it is.
std::string_view typeCalled(const Json& type) {
    static constexpr std::pair<std::string_view, std::string_view> names[] = {
        {"integer", "integer"}, {"int", "integer"},  {"number", "number"}, {"float", "number"},
        {"boolean", "boolean"}, {"bool", "boolean"}, {"array", "array"},   {"list", "array"},
        {"object", "object"},   {"dict", "object"},  {"null", "null"}};
    std::string name = type.is_string() ? type.get<std::string>() : "";
    for (char& letter : name)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    for (const auto& [spelling, meaning] : names)
        if (name == spelling)
            return meaning;
    return "string";
}

/// A discarded value stands for every one that is no string.
bool isOfType(const Json& value, const Json& type) {
    const std::string_view name = typeCalled(type);
    if (value.is_discarded())
        return name != "string";
    if (name == "integer")
        return value.is_number() && std::floor(value.get<double>()) == value.get<double>();
    return name == value.type_name();
}

/// Goes through a schema and those that it refers to or combines.
class Search {
public:
    /// `root` is the document that references point into.
    explicit Search(const Json& root) : root_(root) {}

    /// Null if the object's schema does not name it.
    const Json* property(const Json& schema, const std::string& name) {
        if (!schema.is_object() || --schemasLeft_ < 0)
            return nullptr;
        if (schema.contains("properties") && schema["properties"].contains(name))
            return &schema["properties"][name];
        for (const char* keyword : {"allOf", "anyOf", "oneOf"})
            if (schema.contains(keyword))
                for (const Json& other : schema[keyword])
                    if (const Json* found = property(other, name))
                        return found;
        return property(referredBy(schema), name);
    }

    bool allows(const Json& schema, const Json& value) {
        const auto any = [&](const char* keyword, const auto& test) {
            return !schema.contains(keyword) || std::any_of(schema[keyword].begin(), schema[keyword].end(), test);
        };
        const auto inOther = [&](const Json& other) { return allows(other, value); };
        const auto isLike = [&](const Json& listed) {
            if (value.is_discarded())
                return !listed.is_string();
            return value.is_string() ? listed.is_string() : listed == value;
        };
        if (!schema.is_object() || --schemasLeft_ < 0)
            return true;
        if ((value.is_null() || value.is_discarded()) && schema.value("nullable", Json()) == true)
            return true;
        if (schema.contains("type"))
            return any("type", [&](const Json& type) { return isOfType(value, type); });
        if (schema.contains("const"))
            return isLike(schema["const"]);
        return any("enum", isLike) && any("anyOf", inOther) && any("oneOf", inOther) && inOther(referredBy(schema)) &&
               (!schema.contains("allOf") || std::all_of(schema["allOf"].begin(), schema["allOf"].end(), inOther));
    }

private:
    /// Null without a reference that leads somewhere.
    const Json& referredBy(const Json& schema) const try {
        if (!schema.contains("$ref"))
            return nothing_;
        const auto& text = schema["$ref"].get_ref<const std::string&>();
        return text.starts_with('#') ? root_.at(Json::json_pointer(text.substr(1))) : nothing_;
    } catch (const Json::exception&) {
        return nothing_;
    }

    const Json& root_;
    const Json nothing_;
    int schemasLeft_ = 256; ///< References may go round in a circle.
};

} // namespace

bool declaresArgument(const Json& parameters, const std::string& name) {
    return Search(parameters).property(parameters, name) != nullptr;
}

bool allowsArgument(const Json& parameters, const std::string& name, const Json& value) {
    const Json* schema = Search(parameters).property(parameters, name);
    if (schema == nullptr && parameters.contains("additionalProperties"))
        schema = &parameters["additionalProperties"];
    return schema == nullptr || Search(parameters).allows(*schema, value);
}

bool allowsNonString(const Json& parameters, const std::string& name) {
    return allowsArgument(parameters, name, Json(Json::value_t::discarded));
}

} // namespace parlor
