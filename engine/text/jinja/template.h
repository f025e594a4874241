#pragma once

#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/value.h"

#include <chrono>
#include <map>

namespace parlor::jinja {

struct Statement;

using Variables = std::map<std::string, Value, std::less<>>;

/// A parsed Jinja template, in the environment that transformers gives chat templates. It is immutable, cheap to copy
/// and safe to share between threads.
class Template {
public:
    /// Throws an Error that gives the line of a syntax error.
    explicit Template(std::string_view source);

    /// `now` is what strftime_now() prints. Throws a Runaway beyond the limits, and an Error for any other failure.
    Text render(const Variables& variables, std::chrono::system_clock::time_point now, const Limits& limits = {}) const;

private:
    std::shared_ptr<const std::vector<Statement>> statements_;
};

} // namespace parlor::jinja
