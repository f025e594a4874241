#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <string_view>
#include <vector>

namespace parlor {

/// Charges the time that passes to the operation that is running. Operations nest; a name is a string literal.
class Profile {
public:
    using Clock = std::chrono::steady_clock;

    struct Time {
        Clock::duration total{};
        Clock::duration parallel{}; ///< The part spent in jobs that the threads shared.
        Clock::duration worked{};   ///< What the threads worked during those jobs, summed.
    };
    /// The outermost operation, and the innermost.
    using Name = std::pair<std::string_view, std::string_view>;

    Profile() { running_.reserve(16); }

    void enter(std::string_view operation);
    void leave();

    void addJob(Clock::duration time) { parallel_ += time; }
    /// Any thread may call this one.
    void addWork(Clock::duration time) { worked_ += time.count(); }

    const std::map<Name, Time>& times();

private:
    void charge();

    std::vector<std::string_view> running_;
    std::map<Name, Time> times_;
    Clock::time_point charged_ = Clock::now();
    Clock::duration parallel_{};
    std::atomic<Clock::rep> worked_ = 0;
};

} // namespace parlor
