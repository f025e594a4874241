#include "engine/base/fail.h"
#include "engine/base/system/process.h"
#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/builtins.h"
#include "engine/text/jinja/operators.h"

#include <iomanip>
#include <sstream>

namespace parlor::jinja {
namespace {

constexpr std::size_t maxRange = 100'000; // As in Jinja's sandbox.

std::string formatField(const std::tm& time, char field, bool isPadded) {
    // Python's datetime.now() has no time zone.
    if (field == 'z' || field == 'Z')
        return "";
    if (std::string_view("aAbBcCdDeFGHIjmMpRSTuUVwWxXyY%").find(field) == std::string_view::npos)
        fail("strftime_now does not support '%{}'", field);
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    const char format[] = {'%', field, '\0'};
    stream << std::put_time(&time, format);
    const std::string text = stream.str();
    return isPadded ? text : text.substr(std::min(text.find_first_not_of("0 "), text.size() - 1));
}

} // namespace

Value makeRange(const Arguments& arguments) {
    const auto [first, second, third] = arguments.bind("start", "stop", "step");
    const std::int64_t stop = second.orElse(first).integer();
    const std::int64_t step = third.isGiven() ? third.integer() : 1;
    if (step == 0)
        fail("a range's step cannot be zero");
    Items items;
    for (std::int64_t at = second.isGiven() ? first.integer() : 0; step > 0 ? at < stop : at > stop;) {
        if (items.size() == maxRange)
            throw Runaway("The chat template was stopped because it asks for a range that is too large.");
        items.emplace_back(at);
        if (__builtin_add_overflow(at, step, &at))
            break;
    }
    return {std::move(items), ListKind::Range};
}

Entries makeEntries(const Arguments& arguments) {
    const auto [source] = Arguments{arguments.callee, arguments.positional}.bind("source");
    Entries entries;
    if (source.isDict()) {
        entries = source.entries();
    } else {
        const Value pairs = iterate(source);
        for (const Value& pair : pairs.items()) {
            if (pair.items().size() != 2)
                fail("'{}' takes pairs", arguments.callee);
            assign(entries, pair.items()[0], pair.items()[1]);
        }
    }
    for (const auto& [name, value] : arguments.named)
        assign(entries, Text(name), value);
    return entries;
}

Text formatTime(std::chrono::system_clock::time_point time, const Text& format) {
    const std::tm local = localTime(std::chrono::system_clock::to_time_t(time));
    const std::string_view bytes = format.view();
    Text out;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = bytes.find('%', done)) != std::string_view::npos;) {
        const bool isPadded = bytes.substr(at, 2) != "%-";
        const std::size_t field = at + (isPadded ? 1 : 2);
        if (field >= bytes.size())
            break;
        Budget::spend(32);
        out.append(format, done, at).append(formatField(local, bytes[field], isPadded));
        done = field + 1;
    }
    out.append(format, done, bytes.size());
    return out;
}

} // namespace parlor::jinja
