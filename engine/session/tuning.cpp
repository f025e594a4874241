#include "engine/session/tuning.h"

#include "engine/base/arithmetic.h"
#include "engine/base/profile.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/pages.h"
#include "engine/session/back_ends.h"
#include "engine/session/internals.h"
#include "engine/session/sequence.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <random>

namespace parlor {
namespace {

/// A workload's sequences.
class Treadmill {
public:
    Treadmill(Engine::State& engine, const Workload& workload)
        : engine_(engine), workload_(workload), anyToken_(0, engine.info.vocabulary - 1) {
        const CacheOptions options = engine.affordableCache(workload.session, workload.sequences);
        for (int index = 0; index < workload.sequences; ++index) {
            Sequence& sequence = sequences_.emplace_back(engine.model, options);
            sequence.cache.setSinks(workload.session.sinks.value_or(Sequence::fewestSinks));
        }
        // As llama-bench does, one step first brings in the memory that the runs will use.
        step(workload.tokens, workload.isDraft);
    }

    void prepare() {
        for (Sequence& sequence : sequences_)
            sequence.transcript.clear();
        if (workload_.depth > 0)
            step(workload_.depth, false);
    }

    void run() {
        for (int count = 0; count < workload_.steps; ++count)
            step(workload_.tokens, workload_.isDraft);
    }

private:
    void step(std::size_t tokens, bool isDraft) {
        for (Sequence& sequence : sequences_)
            for (std::size_t count = 0; count < tokens; ++count)
                sequence.transcript.append(std::array{anyToken_(random_)});
        // The sequences share a batch's rows, so that the device's memory does not grow with their number.
        const std::size_t batch = isDraft ? tokens : divideUp(sequences_.front().batchFor(tokens), sequences_.size());
        for (std::size_t left = tokens; left > 0; left -= std::min(left, batch)) {
            segments_.clear();
            for (Sequence& sequence : sequences_) {
                const std::size_t rows = isDraft ? tokens : left <= batch ? 1 : 0;
                segments_.push_back(sequence.planReading(std::min(left, batch), rows));
                segments_.back().isDraft = isDraft;
            }
            engine_.run(segments_);
            for (const Segment& segment : segments_)
                segment.cache->commit(segment.tokens.size());
        }
    }

    Engine::State& engine_;
    Workload workload_;
    std::deque<Sequence> sequences_;
    std::vector<Segment> segments_;
    std::mt19937 random_;
    std::uniform_int_distribution<Token> anyToken_;
};

} // namespace

std::optional<double> Stopwatch::time(const Trial& trial, const std::stop_token& stop) {
    engine_.refuseIfSpread("put through a trial");
    if (engine_.failure)
        std::rethrow_exception(engine_.failure);
    const auto tokens = static_cast<std::size_t>(std::max(trial.tokens, 1));
    const auto depth = static_cast<std::size_t>(std::max(trial.depth, 0));
    const std::size_t runs = tokens == 1 ? 7 : 1;
    Cache cache = engine_.model.makeCache(engine_.affordableCache(
        {.context = static_cast<int>(depth + runs * tokens), .batch = static_cast<int>(tokens)}));
    // Zeros take as long to attend to as real keys, and need not be computed.
    while (const std::size_t count = std::min(tokens, depth - cache.length()))
        cache.commit(cache.stage(count).size());

    const int threads = std::clamp(trial.threads, 1, maxThreads());
    engine_.cpu.setThreads(threads); // Starting them is no part of the time.
    std::minstd_rand random;
    std::vector<Token> batch(tokens);
    std::vector<float> logits(tokens == 1 ? engine_.info.vocabulary : 0);
    const Segment segment{&cache, batch, logits};
    std::vector<double> seconds;
    while (seconds.size() < runs) {
        std::ranges::generate(batch, [&] { return static_cast<Token>(random() % engine_.info.vocabulary); });
        const auto started = std::chrono::steady_clock::now();
        if (!engine_.model.run({&segment, 1}, threads, stop))
            return std::nullopt;
        cache.commit(tokens);
        seconds.push_back(secondsSince(started));
    }
    std::ranges::sort(seconds);
    return seconds[runs / 2];
}

std::vector<double> Stopwatch::time(const Workload& workload, int runs) {
    Treadmill treadmill(engine_, workload);
    std::vector<double> seconds;
    for (int run = 0; run < runs; ++run) {
        treadmill.prepare();
        const auto started = std::chrono::steady_clock::now();
        treadmill.run();
        seconds.push_back(secondsSince(started));
    }
    return seconds;
}

std::vector<OperationTime> Stopwatch::profile(const Workload& workload) {
    engine_.refuseIfSpread("profiled");
    if (engine_.gpu)
        throw Error("A model on a GPU cannot be profiled.");
    // The profile belongs to one pool, so all of the work must run on that one.
    const int decodingThreads = std::exchange(engine_.decodingThreads, engine_.readingThreads);
    const auto detach = [decodingThreads](Engine::State* profiled) {
        profiled->cpu.pool().profile = nullptr;
        profiled->decodingThreads = decodingThreads;
    };
    std::optional<Profile> profile;
    const std::unique_ptr<Engine::State, decltype(detach)> attached(&engine_, detach);
    Treadmill treadmill(engine_, workload);
    treadmill.prepare();
    engine_.cpu.pool().profile = &profile.emplace(); // Its clock starts now.
    treadmill.run();

    const auto threads = static_cast<int>(engine_.cpu.pool().size());
    const auto seconds = [](Profile::Clock::duration time) { return std::chrono::duration<double>(time).count(); };
    std::vector<OperationTime> operations;
    for (const auto& [name, time] : profile->times())
        operations.push_back({fmt::format("{}{}{}", name.first, name.second.empty() ? "" : ": ", name.second),
                              seconds(time.total), seconds(time.total - time.parallel),
                              seconds(time.parallel - time.worked / threads)});
    std::ranges::sort(operations, std::greater(), &OperationTime::seconds);
    return operations;
}

GpuTraffic Stopwatch::traffic(const Workload& workload) {
    if (!engine_.gpu)
        return {};
    Treadmill treadmill(engine_, workload);
    treadmill.prepare();
    const GpuTraffic before = engine_.gpu->traffic();
    treadmill.run();
    const GpuTraffic& after = engine_.gpu->traffic();
    return {after.submissions - before.submissions, after.dispatches - before.dispatches,
            after.sentBytes - before.sentBytes, after.receivedBytes - before.receivedBytes};
}

std::vector<int> threadChoices() {
    return threadCounts(coreCounts(), maxThreads());
}

double estimateDecodingSpeed() try {
    constexpr std::size_t pieceBytes = std::size_t{1} << 21;
    constexpr std::size_t pieces = 128; // Together, more than a laptop's caches hold.
    constexpr std::size_t lineBytes = 64;
    constexpr int rounds = 4;
    constexpr double usualShare = 0.8; // Of the memory's bandwidth, that decoding reaches.
    if (computeOf(kernelsFor(Compute::Auto)) == Compute::Blas || freeMemory() < 4 * pieces * pieceBytes)
        return 0;

    const Pages memory(pieces * pieceBytes, Pages::Use::Dense);
    ThreadPool pool(defaultThreads());
    // Until they are written, all pages are one page of zeros.
    pool.forEach(pieces, [&](std::size_t piece, std::size_t /*worker*/) {
        std::fill_n(memory.data<char>() + piece * pieceBytes, pieceBytes, 1);
    });
    double best = 0;
    for (int round = 0; round < rounds; ++round) {
        const auto started = std::chrono::steady_clock::now();
        pool.forEach(pieces, [&](std::size_t piece, std::size_t /*worker*/) {
            const volatile char* bytes = memory.data<char>() + piece * pieceBytes;
            for (std::size_t at = 0; at < pieceBytes; at += lineBytes) [[maybe_unused]]
                const char touched = bytes[at];
        });
        best = std::max(best, static_cast<double>(memory.size()) / secondsSince(started));
    }
    return usualShare * best;
} catch (const Error&) {
    return 0;
}

} // namespace parlor
