#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace parlor::fuzz {

using Inputs = std::vector<std::string>;

/// One parser, for libFuzzer and for the tests alike.
struct Target {
    std::string_view name;
    /// Parses an input and uses the result. It throws an Error to refuse, and any other way out is a finding.
    void (*run)(std::string_view input);
    /// Inputs that are not refused.
    Inputs (*seeds)();
};

extern const Target gguf, safetensors, config, tokenizer, jinja, reply, schema, cache, chat;
extern const Target xlsx, ods, numbers, pptx, odp, epub, html;
extern const Target chatgpt, claude, lmstudio, jan, archive, zip;

/// Stands between the files or texts of one input. JSON never holds it.
inline constexpr char separator = '\f';

/// Takes an input's next section, which is empty once there are no more.
std::string_view takeSection(std::string_view& input);
std::string joinSections(std::initializer_list<std::string_view> sections);

/// Empties this process's folder for the files of an input, and returns it.
std::filesystem::path freshFolder();

/// Writes the input's next sections to these files, except the empty ones.
void writeSections(std::string_view& input, const std::filesystem::path& folder,
                   std::initializer_list<const char*> names);

/// Throws what is not an Error, and so a finding.
void require(bool holds, const char* what);

} // namespace parlor::fuzz
