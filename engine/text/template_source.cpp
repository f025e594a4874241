#include "engine/text/template_source.h"

#include "engine/base/fail.h"
#include "engine/formats/checkpoint.h"
#include "engine/formats/impostors.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

namespace parlor {
namespace {

/// Each special token's name in transformers and in GGUF, whose "seperator" is spelt so.
constexpr std::pair<const char*, const char*> specialTokenNames[] = {
    {"bos_token", "bos"},     {"eos_token", "eos"}, {"unk_token", "unknown"}, {"sep_token", "seperator"},
    {"pad_token", "padding"}, {"cls_token", "cls"}, {"mask_token", "mask"},
};

/// The template with this name, if a JSON file's "chat_template" is a list of named templates.
std::string namedTemplateIn(const Metadata& settings, std::string_view name) {
    if (!settings.has("chat_template") || !settings.json()["chat_template"].is_array())
        return "";
    for (const nlohmann::json& item : settings.json()["chat_template"]) {
        const Metadata named(item, settings.source());
        if (named.get<std::string>("name") == name)
            return named.get<std::string>("template");
    }
    return "";
}

std::string templateIn(const Metadata& settings) {
    const bool isList = settings.has("chat_template") && settings.json()["chat_template"].is_array();
    return isList ? namedTemplateIn(settings, "default") : settings.get<std::string>("chat_template", "");
}

std::optional<std::string> readTemplateFile(const std::filesystem::path& path) {
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
        return std::nullopt;
    const MappedFile file(path);
    // A web page or a Git LFS pointer would otherwise be a valid template.
    refusePlaceholder(file);
    limits::check(toUtf8(file.path()), file.text().size(), limits::templateBytes, "bytes");
    return std::string(file.text());
}

void readFolderTokens(const std::filesystem::path& folder, SpecialTokens& tokens) {
    std::vector<Metadata> files = {Metadata::read(folder / "tokenizer_config.json")};
    if (!files.front().has("added_tokens_decoder"))
        files.push_back(Metadata::read(folder / "special_tokens_map.json"));
    for (const Metadata& file : files)
        for (const auto& [name, ggufName] : specialTokenNames)
            if (file.has(name))
                tokens[name] = file.json()[name].is_object() ? file.child(name).get<std::string>("content")
                                                             : file.get<std::string>(name);
}

void readGgufTokens(const Metadata& keys, const Tokenizer& tokenizer, SpecialTokens& tokens) {
    for (const auto& [name, ggufName] : specialTokenNames) {
        const auto id = keys.get<std::int64_t>(fmt::format("tokenizer.ggml.{}_token_id", ggufName), -1);
        if (id >= 0 && std::cmp_less(id, tokenizer.size()))
            tokens[name] = tokenizer.spelling(static_cast<Token>(id));
    }
}

} // namespace

std::string readChatTemplate(const Checkpoint& checkpoint) {
    if (checkpoint.format == Checkpoint::Format::Gguf)
        return checkpoint.config.get<std::string>("tokenizer.chat_template", "");

    if (auto source = readTemplateFile(checkpoint.path / "chat_template.jinja"))
        return std::move(*source);
    // transformers' tokenizers never read chat_template.json, which only multimodal models have.
    const std::string source = templateIn(Metadata::read(checkpoint.path / "tokenizer_config.json"));
    return source.empty() ? templateIn(Metadata::read(checkpoint.path / "chat_template.json")) : source;
}

std::string readToolUseTemplate(const Checkpoint& checkpoint) {
    if (checkpoint.format == Checkpoint::Format::Gguf)
        return checkpoint.config.get<std::string>("tokenizer.chat_template.tool_use", "");
    if (auto source = readTemplateFile(checkpoint.path / "additional_chat_templates" / "tool_use.jinja"))
        return std::move(*source);
    // Templates in files of their own take the place of all those in the settings.
    if (std::error_code ignored; std::filesystem::exists(checkpoint.path / "chat_template.jinja", ignored))
        return "";
    return namedTemplateIn(Metadata::read(checkpoint.path / "tokenizer_config.json"), "tool_use");
}

FallbackTemplate fallbackChatTemplate(const Checkpoint& checkpoint, const Tokenizer& tokenizer) {
    if (auto family = familyChatTemplate(checkpoint, tokenizer))
        return *family;
    const bool needsBos = tokenizer.addsBos() && tokenizer.bos() != tokenizer.find("<|im_start|>");
    return {"ChatML", std::string(needsBos ? "{{ bos_token }}" : "") + R"({% for message in messages %}
<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% endfor %}
{% if add_generation_prompt %}
<|im_start|>assistant
{% endif %})"};
}

SpecialTokens readSpecialTokens(const Checkpoint& checkpoint, const Tokenizer& tokenizer) {
    SpecialTokens tokens;
    if (const auto bos = tokenizer.bos())
        tokens["bos_token"] = tokenizer.spelling(*bos);
    if (const auto eos = tokenizer.eos())
        tokens["eos_token"] = tokenizer.spelling(*eos);
    if (checkpoint.format == Checkpoint::Format::Gguf)
        readGgufTokens(checkpoint.config, tokenizer, tokens);
    else
        readFolderTokens(checkpoint.path, tokens);
    return tokens;
}

} // namespace parlor
