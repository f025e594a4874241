#include "tests/engine/text/chat_support.h"

#include "tests/support/test_data.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <QDateTime>

namespace parlor::test {
namespace {

Checkpoint makeCheckpoint(const TinyModel::Options& options) {
    enum GgufType { Normal = 1, Control = 3, UserDefined = 4, Byte = 6 };
    static const auto byteSpellings = [] {
        std::vector<std::string> spellings(256);
        for (std::size_t byte = 0; byte < spellings.size(); ++byte)
            spellings[byte] = fmt::format("<0x{:02X}>", byte);
        return spellings;
    }();

    std::vector<std::string_view> tokens = {"<unk>", "<s>", "</s>"};
    std::vector<int> types(tokens.size(), Control);
    const auto add = [&](const auto& spellings, GgufType type) {
        tokens.insert(tokens.end(), spellings.begin(), spellings.end());
        types.resize(tokens.size(), type);
    };
    add(byteSpellings, Byte);
    add(std::array{"▁"}, Normal);
    add(options.controls, Control);
    add(options.markers, UserDefined);

    Checkpoint checkpoint;
    checkpoint.stringLists["tokenizer.ggml.tokens"] = tokens;
    checkpoint.config = Metadata({{"tokenizer.ggml.model", "llama"},
                                  {"tokenizer.ggml.token_type", types},
                                  {"tokenizer.ggml.unknown_token_id", 0},
                                  {"tokenizer.ggml.add_bos_token", options.addsBos},
                                  {"tokenizer.ggml.add_space_prefix", options.addsSpace},
                                  {"tokenizer.chat_template", options.chatTemplate}},
                                 "tiny.gguf");
    return checkpoint;
}

} // namespace

ChatFormat::Time referenceTime() {
    return std::chrono::system_clock::from_time_t(QDateTime({2025, 3, 5}, {14, 7, 9}).toSecsSinceEpoch());
}

nlohmann::ordered_json templateCases(const std::string& name) {
    return nlohmann::ordered_json::parse(readFile(referenceData("templates") / (name + ".json")));
}

TinyModel::TinyModel(const Options& options)
    : checkpoint(makeCheckpoint(options)), tokenizer(checkpoint), format(checkpoint, tokenizer) {}

ChatPrompt TinyModel::prompt(const std::vector<Message>& messages, const TemplateOptions& options) const {
    return format.prompt(messages, tokenizer, referenceTime(), options);
}

QString TinyModel::show(std::span<const Token> tokens) const {
    std::string text;
    for (const Token token : tokens)
        text += tokenizer.isControl(token) || tokenizer.isMarker(token) ? fmt::format("«{}»", tokenizer.spelling(token))
                                                                        : std::string(tokenizer.bytes(token));
    return QString::fromStdString(text);
}

} // namespace parlor::test
