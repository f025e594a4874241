#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "engine/base/fail.h"
#include "engine/session/tuning.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace parlor::cli {
namespace {

void printProfile(std::string_view title, const std::vector<OperationTime>& operations) {
    OperationTime all{"all"};
    for (const OperationTime& operation : operations) {
        all.seconds += operation.seconds;
        all.aloneSeconds += operation.aloneSeconds;
        all.waitingSeconds += operation.waitingSeconds;
    }
    const auto print = [&](const OperationTime& operation) {
        const double percent = 100 / all.seconds;
        std::cerr << fmt::format("{:38}{:9.1f}{:8.1f}%{:11.1f}%{:8.1f}%\n", operation.name, operation.seconds * 1000,
                                 operation.seconds * percent, operation.aloneSeconds * percent,
                                 operation.waitingSeconds * percent);
    };
    std::cerr << fmt::format("{:38}{:>9}{:>9}{:>12}{:>9}\n", title, "ms", "share", "one thread", "waiting");
    std::ranges::for_each(operations, print);
    print(all);
    std::cerr << '\n';
}

/// The median tokens/s; 0 if there is nothing to time.
double measure(Engine& engine, const Workload& workload, const Arguments& arguments, std::string_view title) {
    const double tokens = 1.0 * workload.sequences * workload.steps * workload.tokens;
    if (tokens == 0)
        return 0;
    std::vector<double> seconds = Stopwatch(engine).time(workload, arguments.runs);
    if (arguments.profile)
        printProfile(title, Stopwatch(engine).profile(workload));
    std::ranges::sort(seconds);
    return (tokens / seconds[seconds.size() / 2] + tokens / seconds[(seconds.size() - 1) / 2]) / 2;
}

const char* kernelsName(Compute compute) {
    switch (compute) {
    case Compute::Avx512:
        return "avx512";
    case Compute::AvxVnni:
        return "avxvnni";
    case Compute::Avx2:
        return "avx2";
    case Compute::Neon:
        return "neon";
    default:
        return "blas";
    }
}

} // namespace

void bench(const Arguments& arguments) {
    constexpr int mostRows = 512;
    const int step = arguments.stepTokens;
    if (std::int64_t{step} * arguments.sequences > mostRows)
        fail("--step times --parallel is the number of tokens in one call, and may be at most {}.", mostRows);
    if (arguments.session.batch > 0 && arguments.session.batch < step)
        fail("--step {} does not fit in --batch {}.", step, arguments.session.batch);
    const int steps = static_cast<int>((std::int64_t{arguments.decodedTokens} + step - 1) / step);
    const std::size_t longest =
        std::max<std::size_t>({std::size_t(arguments.promptTokens), std::size_t(steps) * step, 1});

    const auto engine = loadEngine(arguments, ModelFile::Use::Tokens);
    const Workload prompt{.session = sessionOptions(arguments, longest + arguments.depth),
                          .depth = arguments.depth,
                          .tokens = arguments.promptTokens};
    Workload decoding{prompt.session, arguments.sequences, arguments.depth, steps, step, step > 1};
    if (step > 1 && decoding.session.batch == 0)
        decoding.session.batch = mostRows;
    const double prefill = measure(*engine, prompt, arguments, "Prompt");
    const double decode = measure(*engine, decoding, arguments, "Decoding");

    const std::optional<GpuShare>& gpu = engine->gpu();
    Workload oneStep = decoding;
    oneStep.steps = 1;
    const GpuTraffic traffic = decode > 0 ? Stopwatch(*engine).traffic(oneStep) : GpuTraffic();

    if (arguments.json) {
        nlohmann::ordered_json json{{"prefill_tokens_per_second", prefill},
                                    {"decode_tokens_per_second", decode},
                                    {"kernels", kernelsName(engine->compute())},
                                    {"device", gpu ? fmt::format("vulkan:{}", gpu->gpu.index) : "cpu"},
                                    {"step", step},
                                    {"parallel", arguments.sequences},
                                    {"threads", engine->threads()}};
        if (gpu)
            json["gpu"] = {{"name", gpu->gpu.name},
                           {"layers", gpu->layers},
                           {"weight_bytes", gpu->weightBytes},
                           {"step_submissions", traffic.submissions},
                           {"step_dispatches", traffic.dispatches},
                           {"step_sent_bytes", traffic.sentBytes},
                           {"step_received_bytes", traffic.receivedBytes}};
        printJson(json);
        return;
    }
    std::cout << fmt::format("{} on {}, {} threads, depth {}\n", engine->info().name, engine->computeDescription(),
                             engine->threads(), arguments.depth);
    if (prefill > 0)
        std::cout << fmt::format("Prompt of {:<6}{:9.1f} tokens/s\n", arguments.promptTokens, prefill);
    if (decode > 0)
        std::cout << fmt::format("Decoding {:<7}{:9.1f} tokens/s{}{}\n", steps * step, decode,
                                 step > 1 ? fmt::format(", {} tokens a call", step) : "",
                                 arguments.sequences > 1 ? fmt::format(", over {} sequences", arguments.sequences)
                                                         : "");
    if (traffic.submissions > 0)
        std::cout << fmt::format("A call: {} submitted, {} dispatched, {} bytes sent, {} received\n",
                                 traffic.submissions, traffic.dispatches, traffic.sentBytes, traffic.receivedBytes);
}

} // namespace parlor::cli
