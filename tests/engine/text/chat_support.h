#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/text/chat_format.h"

#include <nlohmann/json_fwd.hpp>

#include <QStringList>

namespace parlor::test {

/// The moment at which the reference rendered its templates, in local time.
ChatFormat::Time referenceTime();

/// A file that make_template_cases.py wrote.
nlohmann::ordered_json templateCases(const std::string& name);

/// A GGUF checkpoint's text: a token for each byte, <s> and </s> (which ends a reply), and the tokens given.
class TinyModel {
public:
    struct Options {
        std::vector<std::string_view> controls = {};
        std::vector<std::string_view> markers = {}; ///< Added tokens that are not control tokens.
        std::string chatTemplate = {};
        bool addsBos = true;
        bool addsSpace = false;
    };

    explicit TinyModel(const Options& options);

    ChatPrompt prompt(const std::vector<Message>& messages, const TemplateOptions& options = {}) const;

    /// The tokens' text, with control tokens and markers in «guillemets».
    QString show(std::span<const Token> tokens) const;

    Checkpoint checkpoint;
    Tokenizer tokenizer;
    ChatFormat format;
};

} // namespace parlor::test
