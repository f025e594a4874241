#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "engine/base/system/memory.h"
#include "engine/session/memory_plan.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

MemoryPlan planFor(const Arguments& arguments, const ModelFile& file) {
    const SessionOptions session = sessionOptions(arguments);
    return MemoryPlan(file, {.cache = session.cache, .batch = session.batch, .guesses = false});
}

/// The reason goes to standard error with status 1, as for any bad input, and into the JSON too.
ModelFile openOrExplain(const Arguments& arguments) {
    try {
        ModelFile file(modelPath(arguments.model));
        const SessionOptions& session = arguments.session;
        if (session.context > 0)
            planFor(arguments, file).checkContext(session.context, freeMemory());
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
    const MemoryPlan plan = planFor(arguments, file);
    const MemoryNeed need = plan.whole(session.context);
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
                   {"tower_bytes", info.eyesight ? info.eyesight->bytes() : 0},
                   {"cache_bytes", need.cache},
                   {"fits_in_memory", need.fitsIn(available)},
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
    print("Cache", fmt::format("{} for {} tokens (trained for {})", describeBytes(need.cache), session.context,
                               info.trainedContext));
    print("Pictures", info.eyesight
                          ? fmt::format("Yes, with {} more for its tower", describeBytes(info.eyesight->bytes()))
                          : info.blindness);
    print("Template", info.hasChatTemplate ? "Its own" : "None");
    print("Sampling",
          fmt::format("temperature {:g}, top-k {}, top-p {:g}, min-p {:g}, repeat penalty {:g}", sampling.temperature,
                      sampling.topK, sampling.topP, sampling.minP, sampling.repeatPenalty));
    print("Runs", fmt::format("{}: it needs {} with the cache's snapshots and some to spare, and {} is free",
                              need.fitsIn(available)            ? "Yes"
                              : plan.engine().fitsIn(available) ? "Only with a shorter context"
                                                                : "Slowly, from the disk",
                              describeBytes(need.withHeadroom()), describeBytes(available)));
    printNotices(info.notices);
}

} // namespace parlor::cli
