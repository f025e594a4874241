#include "app/cli/files.h"

#include "engine/base/fail.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <utility>

namespace parlor::cli {
namespace {

using Json = nlohmann::json;

Json readArray(const std::string& name, std::string_view ofWhat) {
    try {
        Json value = Json::parse(readText(name));
        if (!value.is_array())
            fail("{} must hold a JSON array of {}.", label(name), ofWhat);
        return value;
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail("{} is not valid JSON in UTF-8: {}", label(name), reason.substr(reason.find(']') + 2));
    }
}

} // namespace

std::string label(const std::string& name) {
    return name == "-" ? "Standard input" : name;
}

std::string readText(const std::string& name) {
    std::ifstream file;
    if (name != "-") {
        if (std::error_code unreadable; std::filesystem::is_directory(name, unreadable))
            fail("{} is a folder, not a file.", name);
        file.open(name, std::ios::binary);
        if (!file)
            fail("{} cannot be read: {}.", name, std::generic_category().message(errno));
    }
    std::ostringstream bytes;
    bytes << (name == "-" ? std::cin : file).rdbuf();
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    return bytes.str().substr(bytes.view().starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

std::vector<Token> readTokens(const std::string& name) {
    std::vector<Token> tokens;
    for (const Json& item : readArray(name, "token ids")) {
        if (!item.is_number_unsigned() ||
            std::cmp_greater(item.get<std::uint64_t>(), std::numeric_limits<Token>::max()))
            fail("{}: item {} is not a token id, which is a whole number such as 42.", label(name), tokens.size() + 1);
        tokens.push_back(item.get<Token>());
    }
    if (tokens.empty())
        fail("{} holds no tokens.", label(name));
    return tokens;
}

void checkVocabulary(const std::string& name, const std::vector<Token>& tokens, int vocabulary) {
    for (const Token token : tokens)
        if (token >= vocabulary)
            fail("{}: the token {} is outside the model's vocabulary of {}.", label(name), token, vocabulary);
}

std::vector<Message> readMessages(const std::string& name) {
    std::vector<Message> messages;
    for (const Json& item : readArray(name, "messages")) {
        const auto text = [&](const char* key, bool required) -> std::string {
            if (item.contains(key) && item[key].is_string())
                return item[key];
            if (required)
                fail("{}: message {} needs a \"{}\" that is a string.", label(name), messages.size() + 1, key);
            return {};
        };
        messages.push_back({text("role", true), text("content", true),
                            text(item.contains("thinking") ? "thinking" : "reasoning_content", false)});
    }
    if (messages.empty())
        fail("{} holds no messages.", label(name));
    return messages;
}

std::vector<Token> encodeFile(const std::string& name,
                              const std::function<std::vector<Token>(std::string_view)>& encode) {
    const std::string text = readText(name);
    try {
        return encode(text);
    } catch (const Error& error) {
        fail("{}: {}", label(name), error.what());
    }
}

void printJson(const nlohmann::ordered_json& value) {
    // A file's name need not be UTF-8.
    std::cout << value.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

} // namespace parlor::cli
