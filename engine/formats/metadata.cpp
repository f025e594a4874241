#include "engine/formats/metadata.h"

#include "engine/base/fail.h"
#include "engine/base/system/mapped_file.h"
#include "engine/formats/impostors.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace parlor {
namespace {

using Json = nlohmann::json;

bool convert(const Json& from, bool& to) {
    return from.is_boolean() && (from.get_to(to), true);
}

/// JSON has no infinity, so a number near the largest stands for it. It is as long as the word, which keeps the places
/// in an error's message right.
constexpr std::string_view infinityWord = "Infinity";
constexpr std::string_view infinityDigits = "1.7e+308";

/// Python writes the bare word, as in the time_step_limit of Mamba models.
std::string withoutInfinities(std::string_view text) {
    std::string mended(text);
    bool isInString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\\')
            ++at;
        else if (text[at] == '"')
            isInString = !isInString;
        else if (!isInString && text.substr(at).starts_with(infinityWord))
            mended.replace(at, infinityWord.size(), infinityDigits);
    }
    return mended;
}

bool convert(const Json& from, double& to) {
    // This is how transformers 5 writes it.
    if (const auto word = from.find("__float__"); word != from.end() && *word == infinityWord) {
        Json::parse(infinityDigits).get_to(to);
        return true;
    }
    return from.is_number() && (from.get_to(to), true);
}

bool convert(const Json& from, std::string& to) {
    return from.is_string() && (from.get_to(to), true);
}

bool convert(const Json& from, std::int64_t& to) {
    // Some configurations write 8192.0.
    double number = 0;
    return convert(from, number) && number == std::trunc(number) && std::abs(number) < 9e18 && (from.get_to(to), true);
}

template <typename T>
bool convert(const Json& from, std::vector<T>& to) {
    // Iterating over a lone JSON value yields that value.
    for (const Json& item : from) {
        T value{};
        if (from.is_object() || !convert(item, value))
            return false;
        to.push_back(std::move(value));
    }
    return true;
}

} // namespace

Metadata::Metadata() : Metadata(Json::object(), "") {}

Metadata::Metadata(Json values, std::string source)
    : values_(std::make_shared<const Json>(std::move(values))), source_(std::move(source)) {}

Metadata Metadata::read(const std::filesystem::path& file) {
    std::error_code ignored;
    if (!std::filesystem::exists(file, ignored))
        return {Json::object(), toUtf8(file)};
    const MappedFile mapped(file);
    checkJson(toUtf8(file), mapped.text(), limits::modelJson);
    try {
        Json values = Json::parse(withoutInfinities(mapped.text()));
        if (!values.is_object())
            fail("{} does not hold a JSON object.", file);
        return {std::move(values), toUtf8(file)};
    } catch (const Json::exception& error) {
        refusePlaceholder(mapped);
        refuseJson(toUtf8(file), error);
    }
}

bool Metadata::has(std::string_view key) const {
    const auto found = values_->find(key);
    return found != values_->end() && !found->is_null();
}

std::vector<std::string> Metadata::keys() const {
    std::vector<std::string> names;
    for (const auto& item : values_->items())
        names.push_back(item.key());
    return names;
}

template <typename T>
std::optional<T> Metadata::find(std::string_view key) const {
    if (!has(key))
        return std::nullopt;
    const Json& found = *values_->find(key);
    T value{};
    if (!convert(found, value))
        fail("In {}, \"{}\" has an unexpected value ({}).", source_, key,
             found.is_number() ? found.dump() : found.type_name());
    return value;
}

Metadata Metadata::child(std::string_view key) const {
    if (!has(key))
        return {Json::object(), source_};
    const Json& found = *values_->find(key);
    if (!found.is_object())
        fail("In {}, \"{}\" is not an object.", source_, key);
    Metadata nested = *this;
    nested.values_ = {values_, &found};
    return nested;
}

void Metadata::failMissing(std::string_view key) const {
    fail("{} has no \"{}\", which the model needs.", source_, key);
}

template std::optional<bool> Metadata::find(std::string_view) const;
template std::optional<std::int64_t> Metadata::find(std::string_view) const;
template std::optional<double> Metadata::find(std::string_view) const;
template std::optional<std::string> Metadata::find(std::string_view) const;
template std::optional<std::vector<bool>> Metadata::find(std::string_view) const;
template std::optional<std::vector<std::int64_t>> Metadata::find(std::string_view) const;
template std::optional<std::vector<double>> Metadata::find(std::string_view) const;
template std::optional<std::vector<std::string>> Metadata::find(std::string_view) const;

} // namespace parlor
