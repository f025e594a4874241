#pragma once

#include <cstdint>
#include <optional>

namespace parlor::app {

/// Most urgent first. From Restoring on it is background work, which yields in mid-step to any new request.
enum class Urgency { Window, Api, Restoring, ReadingAhead, Saving, Trial };

/// Some work for the engine thread. Between its steps, more urgent work may run for any length of time.
class Job {
public:
    /// `chatId` names the cache that it works on.
    explicit Job(Urgency urgency, std::optional<std::int64_t> chatId = {}) : urgency_(urgency), chatId_(chatId) {}
    virtual ~Job() = default;
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    Urgency urgency() const { return urgency_; }
    std::optional<std::int64_t> chatId() const { return chatId_; }

    /// Does about a batch's worth, and returns whether the job has ended. An exception ends it too, and is logged.
    virtual bool step() = 0;

    /// It will get no more steps, because its model or its chat is going.
    virtual void abandon() {}

private:
    Urgency urgency_;
    std::optional<std::int64_t> chatId_;
};

} // namespace parlor::app
