#include "app/server/exchange/fields.h"

#include "app/server/request_limits.h"
#include "engine/base/input_checks.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace parlor::server {

Json parseJson(std::string_view text, const std::string& field) {
    std::string fault = excessIn(
        text, {limits::bodyBytes, limits::jsonValues, limits::nesting, limits::objectMembers, limits::bodyBytes});
    try {
        if (fault.empty())
            return Json::parse(withoutLoneSurrogates(text));
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fault = fmt::format("is not valid JSON: {:.300}", reason.substr(reason.find(']') + 2));
    }
    throw field.empty() ? ApiError(400, "The body " + fault, "invalid_json") : ApiError::invalid(field, fault);
}

Field::operator bool() const {
    return value_ != nullptr && !value_->is_null();
}

const Json& Field::json() const {
    static const Json null;
    return value_ != nullptr ? *value_ : null;
}

Field Field::operator[](const char* name) const {
    require(!*this || json().is_object(), "an object");
    const auto found = json().find(name);
    return {found != json().end() ? &*found : nullptr, path_.empty() ? name : path_ + "." + name};
}

std::vector<Field> Field::items(std::size_t most) const {
    require(!*this || json().is_array(), "a list");
    if (json().size() > most)
        refuse(fmt::format("has more than {} items.", most));
    std::vector<Field> items;
    for (const Json& item : json())
        items.push_back({&item, fmt::format("{}[{}]", path_, items.size())});
    return items;
}

std::vector<Field> Field::oneOrMore(std::size_t most) const {
    return !*this || isList() ? items(most) : std::vector{*this};
}

bool Field::isList() const {
    return json().is_array();
}

bool Field::isString() const {
    return json().is_string();
}

const std::string& Field::string() const {
    require(isString(), "a string");
    return json().get_ref<const std::string&>();
}

bool Field::booleanOr(bool usual) const {
    require(!*this || json().is_boolean(), "true or false");
    return *this ? json().get<bool>() : usual;
}

double Field::number(double least, double most) const {
    require(json().is_number(), "a number");
    const double value = json();
    if (value < least || value > most)
        refuse(fmt::format("is {}, but must be from {} to {}.", value, least, most));
    return value;
}

int Field::integer(int least, int most) const {
    const double value = number(least, most);
    require(value == std::floor(value), "a whole number");
    return static_cast<int>(value);
}

std::string Field::object() const {
    require(json().is_object(), "an object");
    return json().dump();
}

void Field::refuse(const std::string& message) const {
    throw ApiError::invalid(path_, message);
}

void Field::require(bool isRight, const char* wanted) const {
    if (isRight)
        return;
    if (!*this)
        throw ApiError::invalid(path_, "is required.", "missing_required_parameter");
    throw ApiError::invalid(path_, fmt::format("must be {}.", wanted), "invalid_type");
}

Field firstGiven(const std::vector<Field>& names) {
    const auto given = std::ranges::find_if(names, [](const Field& field) { return static_cast<bool>(field); });
    return given != names.end() ? *given : names.back();
}

Field memberOf(const Field& field, const char* name) {
    static const Json nothing;
    return field.json().is_object() ? field[name] : Field(nothing);
}

void refuseUnsupported(const Field& body, const Json& neutrals) {
    for (const auto& [name, neutral] : neutrals.items()) {
        const Field field = body[name.c_str()];
        const Json& given = field.json();
        const bool isBlank = given.is_string() && given.get_ref<const std::string&>().empty();
        // An empty object is how a web search is asked for.
        if (!given.is_null() && given != neutral && !isBlank && (!given.empty() || name == "web_search_options"))
            throw ApiError::unsupported(field.path(),
                                        neutral.is_null() ? "" : "Leave it out, or make it " + neutral.dump() + ".");
    }
}

void refuseMisplaced(const Field& body, std::initializer_list<const char*> names, const std::string& advice) {
    for (const char* name : names)
        if (const Json& given = body[name].json(); !given.empty() && given != false && given != Json(""))
            throw ApiError::invalid(name, "does not belong to this route. " + advice, "unsupported_parameter");
}

} // namespace parlor::server
