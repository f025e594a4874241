#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "engine/text/model_tokenizer.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {

void tokenize(const Arguments& arguments) {
    const ModelTokenizer tokenizer(modelPath(arguments.model));
    const auto tokens = encodeFile(arguments.file, [&](std::string_view text) { return tokenizer.tokenize(text); });
    if (arguments.json)
        printJson(tokens);
    else
        std::cout << fmt::format("{}\n", fmt::join(tokens, " "));
}

} // namespace parlor::cli
