#pragma once

#include "engine/quant/matrix.h"

#include <chrono>
#include <unordered_map>

namespace parlor {

/// Chooses by trial how far ahead decoding prefetches. Left to itself, a CPU's own prefetcher can read a third faster
/// than ours, or a third slower: it depends on the CPU, and on what else runs on the core at that moment.
///
/// Now and then a layer runs with the other distance, and its feed-forward is compared with its time for the token
/// before.
class PrefetchTuner {
public:
    using Clock = std::chrono::steady_clock;

    static constexpr std::size_t near = 1024; ///< Behind the CPU's prefetcher, which then leads.
    static constexpr std::size_t far = Matrix::farAhead;

    /// For the work under way.
    std::size_t distance() const { return isNear_ != isTrial() ? near : far; }

    /// Reports a layer's time for one token, at distance(). Layers go by address, since a draft model has its own.
    void record(const void* layer, Clock::duration time);

    /// Records its own lifetime, if the work is for one token.
    class Timing {
    public:
        Timing(PrefetchTuner& tuner, const void* layer, std::size_t tokens)
            : tuner_(tuner), layer_(tokens == 1 ? layer : nullptr) {}
        ~Timing() {
            if (layer_ != nullptr)
                tuner_.record(layer_, Clock::now() - start_);
        }
        Timing(const Timing&) = delete;
        Timing& operator=(const Timing&) = delete;

    private:
        PrefetchTuner& tuner_;
        const void* layer_;
        Clock::time_point start_ = Clock::now();
    };

private:
    static constexpr unsigned trialPeriod = 19; ///< A prime, so that the trials move through the layers.
    static constexpr int winsToSwitch = 3;

    bool isTrial() const { return turn_ == trialPeriod - 1; }

    std::unordered_map<const void*, Clock::duration> times_;
    unsigned turn_ = 0;
    int wins_ = 0; ///< The other distance's lead.
    bool isNear_ = false;
};

} // namespace parlor
