#include "engine/text/tools/definitions.h"

#include <nlohmann/json.hpp>

namespace parlor {
namespace {

using Json = nlohmann::ordered_json;

void fillIn(Json& object, const char* key, const Json& usual) {
    if (object[key].type() != usual.type())
        object[key] = usual;
}

/// gpt-oss's template adds the default of a choice to a string.
void spellDefaults(Json& schema) {
    if (!schema.is_structured())
        return;
    if (schema.contains("default") && !schema["default"].is_string() &&
        (schema.contains("enum") || schema.contains("oneOf")))
        schema["default"] = schema["default"].dump();
    for (const char* keyword : {"properties", "oneOf", "anyOf"})
        if (schema.contains(keyword) && schema[keyword].is_structured())
            for (Json& inner : schema[keyword])
                spellDefaults(inner);
    if (schema.contains("items"))
        spellDefaults(schema["items"]);
}

void addDescription(Json& function) {
    fillIn(function, "description", "");
}

void addParameters(Json& function) {
    fillIn(function, "parameters", Json::object());
    Json& parameters = function["parameters"];
    parameters.emplace("type", "object");
    fillIn(parameters, "properties", Json::object());
    fillIn(parameters, "required", Json::array());
    for (Json& property : parameters["properties"])
        if (property.is_object())
            fillIn(property, "description", "");
}

void spellAllDefaults(Json& function) {
    spellDefaults(function["parameters"]);
}

/// Leaves each parameter one type, and tells the rest of its schema in its description.
void describeSchemas(Json& function) {
    for (Json& property : function["parameters"]["properties"]) {
        std::string description;
        Json type;
        if (property.is_object()) {
            description = property["description"];
            property.erase("description");
            type = property.value("type", Json());
        }
        if (property.size() != 1 || !type.is_string())
            description += (description.empty() ? "JSON Schema: " : " JSON Schema: ") + property.dump();
        const auto usable = std::find_if(type.begin(), type.end(), [](const Json& t) { return t != "null"; });
        property = {{"type", usable != type.end() && usable->is_string() ? *usable : Json("string")},
                    {"description", description}};
    }
}

} // namespace

std::string sampleTools(const std::string& name) {
    return R"([{"type": "function", "function": {"name": ")" + name + R"(", "description": "Is one", "parameters":
        {"type": "object", "properties": {"text": {"type": "string", "description": "Any"}}, "required": ["text"]}}}])";
}

Json suitDefinitions(const Json& definitions, const std::function<bool(const Json&)>& takes) {
    // A template that refuses even the sample has some other reason.
    if (takes(definitions) || !takes(Json::parse(sampleTools("sample"))))
        return definitions;
    Json suited = definitions;
    for (Json& definition : suited) {
        for (const auto rewrite : {addDescription, addParameters, spellAllDefaults, describeSchemas}) {
            if (takes(Json::array({definition})))
                break;
            rewrite(definition["function"]);
        }
    }
    return suited;
}

} // namespace parlor
