#include "app/cli/arguments.h"
#include "app/cli/files.h"
#include "engine/formats/checkpoint.h"
#include "engine/text/tokenizer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {

void tokenize(const Arguments& arguments) {
    const Tokenizer tokenizer(openCheckpoint(arguments.model, Contents::TextOnly));
    const auto tokens = encodeFile(arguments.file, [&](std::string_view text) { return tokenizer.encode(text); });
    if (arguments.json)
        printJson(tokens);
    else
        std::cout << fmt::format("{}\n", fmt::join(tokens, " "));
}

} // namespace parlor::cli
