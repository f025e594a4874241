#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "engine/base/fail.h"
#include "engine/session/embedder.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <chrono>
#include <iostream>

namespace parlor::cli {
namespace {

std::vector<std::string> readStrings(const std::string& name) {
    std::vector<std::string> texts;
    for (const auto& item : readArray(name, "strings")) {
        if (!item.is_string())
            fail("{}: item {} is not a string.", label(name), texts.size() + 1);
        texts.push_back(item.get<std::string>());
    }
    return texts;
}

} // namespace

void embed(const Arguments& arguments) {
    const EmbedderFile file(modelPath(arguments.model));
    const std::vector<std::string> texts = readStrings(arguments.file);
    Embedder embedder(file, {.compute = arguments.exact ? Compute::Blas : arguments.compute,
                             .threads = arguments.threads,
                             .quantize = arguments.quantize,
                             .isExact = arguments.exact});
    const auto start = std::chrono::steady_clock::now();
    const std::vector<Embedding> embeddings = embedder.embed(texts, arguments.purpose);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

    std::size_t tokens = 0;
    std::cout << '[';
    for (const Embedding& embedding : embeddings) {
        std::cout << fmt::format("{}[{}]", &embedding == embeddings.data() ? "" : ",\n",
                                 fmt::join(embedding.vector, ","));
        tokens += embedding.tokens;
    }
    std::cout << "]\n";
    spdlog::info("Embedded {} tokens in {:.3f} s", tokens, time.count());
    if (const auto cut = std::ranges::count(embeddings, true, &Embedding::isCut); cut > 0)
        printNotices({fmt::format("{} reads {} tokens of a text, so the end of {} of the texts was left out.",
                                  file.info().name, file.info().longestText, cut)});
}

} // namespace parlor::cli
