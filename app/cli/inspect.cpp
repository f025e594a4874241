#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "engine/base/fail.h"
#include "engine/base/system/memory.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

/// The reason goes to standard error with status 1, as for any bad input, and into the JSON too.
ModelFile openOrExplain(const Arguments& arguments) {
    try {
        ModelFile file(arguments.model);
        const SessionOptions& session = arguments.session;
        if (session.context > 0 && file.cacheBytes(session.context, session.cache) > freeMemory())
            fail("{} cannot run with a context of {} tokens: its cache needs {}, and only {} of memory is free.",
                 arguments.model, session.context, describeBytes(file.cacheBytes(session.context, session.cache)),
                 describeBytes(freeMemory()));
        return file;
    } catch (const Error& error) {
        if (arguments.json)
            printJson({{"runs", false}, {"reason", error.what()}});
        throw;
    }
}

} // namespace

void inspect(const Arguments& arguments) {
    const ModelFile file = openOrExplain(arguments);
    const ModelInfo& info = file.info();
    const SessionOptions session = sessionOptions(arguments, info.defaultContext);
    const std::uint64_t cacheBytes = file.cacheBytes(session.context, session.cache);
    const std::uint64_t needed = info.weightBytes + cacheBytes;
    const std::uint64_t available = freeMemory();
    const Sampling& sampling = info.recommended;

    if (arguments.json) {
        printJson({{"runs", true},
                   {"name", info.name},
                   {"architecture", info.architecture},
                   {"weight_type", info.weightType},
                   {"parameters", info.parameters},
                   {"layers", info.layers},
                   {"vocabulary", info.vocabulary},
                   {"has_chat_template", info.hasChatTemplate},
                   {"trained_context", info.trainedContext},
                   {"context", session.context},
                   {"weight_bytes", info.weightBytes},
                   {"cache_bytes", cacheBytes},
                   {"fits_in_memory", needed <= available},
                   {"notices", info.notices}});
        return;
    }
    const auto print = [](std::string_view label, std::string_view value) {
        std::cout << fmt::format("{:<14}{}\n", label, value);
    };
    print("Model", info.name);
    print("Architecture", fmt::format("{}, {} layers, {:.{}f} million parameters, {} tokens in its vocabulary",
                                      info.architecture, info.layers, static_cast<double>(info.parameters) / 1e6,
                                      info.parameters < 10'000'000 ? 1 : 0, info.vocabulary));
    print("Weights", fmt::format("{}, mostly {}", describeBytes(info.weightBytes), info.weightType));
    print("Cache", fmt::format("{} for {} tokens (trained for {})", describeBytes(cacheBytes), session.context,
                               info.trainedContext));
    print("Template", info.hasChatTemplate ? "Its own" : "None");
    print("Sampling",
          fmt::format("temperature {:g}, top-k {}, top-p {:g}, min-p {:g}, repeat penalty {:g}", sampling.temperature,
                      sampling.topK, sampling.topP, sampling.minP, sampling.repeatPenalty));
    print("Runs", fmt::format("{}: it needs {}, and {} is free",
                              needed <= available      ? "Yes"
                              : cacheBytes > available ? "Only with a shorter context"
                                                       : "Slowly, from the disk",
                              describeBytes(needed), describeBytes(available)));
    printNotices(info.notices);
}

} // namespace parlor::cli
