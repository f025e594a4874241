#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "engine/session/tuning.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>
#include <random>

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

class Benchmark {
public:
    Benchmark(Engine& engine, const Arguments& arguments)
        : engine_(engine), arguments_(arguments),
          session_(engine, sessionOptions(arguments, std::max({arguments.promptTokens, arguments.decodedTokens, 1}) +
                                                         static_cast<std::size_t>(arguments.depth))),
          anyToken_(0, engine.info().vocabulary - 1) {}

    /// The median tokens/s of `calls` forward passes of `tokens` tokens each; 0 if there is nothing to time.
    double measure(int calls, int tokens) {
        if (calls == 0 || tokens == 0)
            return 0;
        // As llama-bench does, one call first brings in the memory that the runs will use.
        session_.clear();
        evaluate(tokens, Session::Logits::Last);

        const auto prepare = [this] {
            session_.clear();
            evaluate(arguments_.depth, Session::Logits::None);
        };
        const auto work = [&] {
            for (int call = 0; call < calls; ++call)
                evaluate(tokens, Session::Logits::Last);
        };
        std::vector<double> speeds;
        for (int run = 0; run < arguments_.runs; ++run) {
            prepare();
            const auto start = std::chrono::steady_clock::now();
            work();
            const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
            speeds.push_back(calls * tokens / time.count());
        }
        if (arguments_.profile) {
            prepare();
            printProfile(tokens > 1 ? "Prompt" : "Decoding", Stopwatch(engine_).profile(work));
        }
        std::ranges::sort(speeds);
        return (speeds[speeds.size() / 2] + speeds[(speeds.size() - 1) / 2]) / 2;
    }

private:
    void evaluate(int count, Session::Logits wanted) {
        tokens_.resize(count);
        std::ranges::generate(tokens_, [this] { return anyToken_(random_); });
        session_.evaluate(tokens_, wanted);
    }

    Engine& engine_;
    const Arguments& arguments_;
    Session session_;
    std::mt19937 random_;
    std::uniform_int_distribution<Token> anyToken_;
    std::vector<Token> tokens_;
};

const char* kernelsName(Compute compute) {
    switch (compute) {
    case Compute::Avx512:
        return "avx512";
    case Compute::AvxVnni:
        return "avxvnni";
    case Compute::Avx2:
        return "avx2";
    default:
        return "blas";
    }
}

} // namespace

void bench(const Arguments& arguments) {
    const auto engine = loadEngine(arguments, ModelFile::Use::Tokens);
    Benchmark benchmark(*engine, arguments);
    const double prefill = benchmark.measure(1, arguments.promptTokens);
    const double decode = benchmark.measure(arguments.decodedTokens, 1);

    if (arguments.json) {
        printJson({{"prefill_tokens_per_second", prefill},
                   {"decode_tokens_per_second", decode},
                   {"kernels", kernelsName(engine->compute())},
                   {"threads", engine->threads()}});
        return;
    }
    std::cout << fmt::format("{} on {}, {} threads, depth {}\n", engine->info().name, engine->computeDescription(),
                             engine->threads(), arguments.depth);
    if (prefill > 0)
        std::cout << fmt::format("Prompt of {:<6}{:9.1f} tokens/s\n", arguments.promptTokens, prefill);
    if (decode > 0)
        std::cout << fmt::format("Decoding {:<7}{:9.1f} tokens/s\n", arguments.decodedTokens, decode);
}

} // namespace parlor::cli
