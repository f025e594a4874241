#include "app/cli/files.h"

#include "engine/base/fail.h"
#include "engine/base/input_checks.h"

#include <nlohmann/json.hpp>

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

namespace parlor::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr JsonLimits inputJson{
    .bytes = SIZE_MAX, .values = SIZE_MAX, .nesting = 100, .members = 1000, .stretchBytes = SIZE_MAX};

} // namespace

std::string label(const std::string& name) {
    return name == "-" ? "Standard input" : name;
}

std::string readText(const std::string& name) {
    std::ifstream file;
    if (name != "-") {
        if (std::error_code unreadable; std::filesystem::is_directory(pathFromUtf8(name), unreadable))
            fail("{} is a folder, not a file.", name);
        file.open(pathFromUtf8(name), std::ios::binary);
    } else if (std::cin.eof()) {
        fail("Standard input can stand for only one file.");
    }
    std::istream& in = name == "-" ? std::cin : file;
    std::string bytes;
    for (std::array<char, 1 << 16> block{}; in; bytes.append(block.data(), in.gcount()))
        in.read(block.data(), block.size());
    // std::cin reports a failed read as the end of the input, so stdin itself is asked.
    if (!in.eof() || (name == "-" && std::ferror(stdin) != 0))
        fail("{} cannot be read: {}.", label(name), std::generic_category().message(errno));
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    return bytes.substr(bytes.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

Json readArray(const std::string& name, std::string_view ofWhat) {
    const std::string text = readText(name);
    checkJson(label(name), text, inputJson);
    try {
        Json value = Json::parse(withoutLoneSurrogates(text));
        if (!value.is_array())
            fail("{} must hold a JSON array of {}.", label(name), ofWhat);
        return value;
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail("{} is not valid JSON in UTF-8: {}", label(name), reason.substr(reason.find(']') + 2));
    }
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
