#pragma once

#include "app/server/api_error.h"

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <vector>

namespace parlor::server {

using Json = nlohmann::ordered_json;

/// Parses a client's JSON within the limits on its size. `field` is what holds it; empty for the body itself.
Json parseJson(std::string_view text, const std::string& field = {});

/// A value in a request, with the path that an error names it by. Null counts as absent, and asking for another type
/// than it has throws an ApiError.
class Field {
public:
    explicit Field(const Json& value, std::string path = {}) : value_(&value), path_(std::move(path)) {}

    explicit operator bool() const;
    const std::string& path() const { return path_; }
    const Json& json() const;

    /// An absent object has only absent members, and an absent list no items.
    Field operator[](const char* name) const;
    std::vector<Field> items(std::size_t most = SIZE_MAX) const;

    /// A list's items, or any other value as the only one.
    std::vector<Field> oneOrMore(std::size_t most) const;

    bool isString() const;
    bool isList() const;
    const std::string& string() const;
    std::string stringOr(const std::string& usual) const { return *this ? string() : usual; }
    bool booleanOr(bool usual) const;
    double number(double least, double most) const;
    int integer(int least, int most = INT32_MAX) const;
    /// As JSON text.
    std::string object() const;

    [[noreturn]] void refuse(const std::string& message) const;

private:
    Field(const Json* value, std::string path) : value_(value), path_(std::move(path)) {}
    void require(bool isRight, const char* wanted) const;

    const Json* value_;
    std::string path_;
};

/// Of the names that several servers have for one thing. The last if none is given.
Field firstGiven(const std::vector<Field>& names);

/// Where servers differ on a field's type, one that is no object has no members.
Field memberOf(const Field& field, const char* name);

/// `neutrals` is a JSON object of the fields that would change the result, each with the value that changes nothing.
/// One that is empty is let through too.
void refuseUnsupported(const Field& body, const Json& neutrals);

/// Refuses fields that belong to another route, and would be dropped without a word. `advice` says what this one takes.
void refuseMisplaced(const Field& body, std::initializer_list<const char*> names, const std::string& advice);

} // namespace parlor::server
