#include "engine/session/tuning.h"

#include "engine/base/profile.h"
#include "engine/base/system/cores.h"
#include "engine/model/forward.h"
#include "engine/session/internals.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace parlor {

std::optional<double> Stopwatch::time(const Trial& trial, const std::stop_token& stop) {
    Engine::State& state = *engine_.state_;
    state.refuseIfSpread("put through a trial");
    const auto tokens = static_cast<std::size_t>(std::max(trial.tokens, 1));
    const auto depth = static_cast<std::size_t>(std::max(trial.depth, 0));
    const std::size_t runs = tokens == 1 ? 7 : 1;
    Sequence sequence(state.model, state.affordableCache(static_cast<int>(depth + runs * tokens),
                                                         static_cast<int>(tokens), CacheType::F16));
    // Zeros take as long to attend to as real keys, and need not be computed.
    while (const std::size_t count = std::min(tokens, depth - sequence.cache.length()))
        sequence.cache.commit(sequence.cache.stage(count).size());

    state.workspace.setThreads(std::clamp(trial.threads, 1, maxThreads()));
    std::minstd_rand random;
    std::vector<Token> batch(tokens);
    std::vector<float> logits(tokens == 1 ? state.model.spec.vocabulary : 0);
    std::vector<double> seconds;
    while (seconds.size() < runs) {
        std::ranges::generate(batch, [&] { return static_cast<Token>(random() % state.model.spec.vocabulary); });
        const auto started = std::chrono::steady_clock::now();
        if (!forward(state.model, sequence, state.workspace, {batch, logits}, stop))
            return std::nullopt;
        sequence.cache.commit(tokens);
        seconds.push_back(secondsSince(started));
    }
    std::ranges::sort(seconds);
    return seconds[runs / 2];
}

std::vector<OperationTime> Stopwatch::profile(const std::function<void()>& work) {
    Engine::State& state = *engine_.state_;
    state.refuseIfSpread("profiled");
    // The profile belongs to one pool, so all of the work must run on that one.
    const int decodingThreads = state.decodingThreads;
    engine_.setThreads(state.threads);
    Profile profile;
    state.workspace.pool().profile = &profile;
    const auto detach = [decodingThreads](Engine::State* profiled) {
        profiled->workspace.pool().profile = nullptr;
        profiled->decodingThreads = decodingThreads;
    };
    const std::unique_ptr<Engine::State, decltype(detach)> attached(&state, detach);
    work();

    const auto seconds = [](Profile::Clock::duration time) { return std::chrono::duration<double>(time).count(); };
    std::vector<OperationTime> operations;
    for (const auto& [name, time] : profile.times())
        operations.push_back({fmt::format("{}{}{}", name.first, name.second.empty() ? "" : ": ", name.second),
                              seconds(time.total), seconds(time.total - time.parallel),
                              seconds(time.parallel - time.worked / state.threads)});
    std::ranges::sort(operations, std::greater(), &OperationTime::seconds);
    return operations;
}

std::vector<int> threadChoices() {
    return threadCounts(coreCounts(), maxThreads());
}

} // namespace parlor
