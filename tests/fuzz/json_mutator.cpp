#include "tests/fuzz/json_mutator.h"

#include "engine/formats/limits.h"
#include "tests/fuzz/target.h"

#include <nlohmann/json.hpp>

namespace parlor::fuzz {
namespace {

using Json = nlohmann::ordered_json;

void listValues(Json& value, std::vector<Json*>& values) {
    values.push_back(&value);
    if (value.is_structured())
        for (Json& item : value)
            listValues(item, values);
}

Json nearby(std::uint64_t number, std::minstd_rand& random) {
    const std::uint64_t choices[] = {number + 1, number - 1, number * 2, number / 2, random() % 70};
    return choices[random() % std::size(choices)];
}

void mutate(Json& root, const std::vector<std::string>& words, std::minstd_rand& random) {
    static const Json edges = Json::parse(R"([null, true, false, "", [], {}, [0], 0, 1, 2, 3, -1, 0.5, 1e-320, 1e308,
        -1e308, 1024, 4096, 65536, 4194303, 67108864, 2147483647, 4294967296, 9223372036854775807, 18446744073709551615])");
    std::vector<Json*> values;
    listValues(root, values);
    Json& value = *values[random() % values.size()];
    const Json others[] = {edges[random() % edges.size()], words[random() % words.size()],
                           *values[random() % values.size()]};
    const Json& other = others[random() % std::size(others)];

    const auto way = random() % 4;
    if (value.is_number_unsigned() && way < 2)
        value = nearby(value, random);
    else if (value.is_structured() && !value.empty() && way == 0)
        value.erase(std::next(value.begin(), static_cast<int>(random() % value.size())));
    else if (value.is_array() && way < 3)
        value.push_back(other);
    else if (value.is_object() && way < 3)
        value[words[random() % words.size()]] = other;
    else if (root.is_object() && random() % 4 == 0)
        root[words[random() % words.size()]] = other;
    else
        value = other;
}

} // namespace

bool mutateJson(std::string& input, const std::vector<std::string>& words, std::minstd_rand& random) {
    const std::size_t at = random() % (input.size() + 1);
    const std::size_t start = std::string_view(input).substr(0, at).rfind(separator) + 1;
    const std::string section = input.substr(start, input.find(separator, start) - start);
    if (!excessIn(section, limits::requestJson).empty())
        return false;
    Json root = Json::parse(section, nullptr, false);
    if (!root.is_structured())
        return false;
    mutate(root, words, random);
    input.replace(start, section.size(), root.dump(-1, ' ', false, Json::error_handler_t::replace));
    return true;
}

} // namespace parlor::fuzz
