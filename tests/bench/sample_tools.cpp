#include "tests/bench/sample_tools.h"

#include "engine/base/fail.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <sstream>
#include <strings.h>

namespace parlor::bench {
namespace {

using Json = nlohmann::ordered_json;

class Calculator {
public:
    explicit Calculator(std::string_view expression) : rest_(expression) {}

    double result() {
        const double value = sum();
        if (rest_.find_first_not_of(' ') != std::string_view::npos)
            fail("Cannot read \"{}\".", rest_);
        return value;
    }

private:
    bool accept(std::string_view sign) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        const bool isNext = rest_.starts_with(sign);
        rest_.remove_prefix(isNext ? sign.size() : 0);
        return isNext;
    }

    double sum() {
        for (double value = product();;) {
            if (accept("+"))
                value += product();
            else if (accept("-"))
                value -= product();
            else
                return value;
        }
    }

    double product() {
        for (double value = power();;) {
            if (accept("*"))
                value *= power();
            else if (accept("/"))
                value /= power();
            else
                return value;
        }
    }

    double power() {
        const double base = operand();
        return accept("^") || accept("**") ? std::pow(base, power()) : base;
    }

    double operand() {
        double value = 0;
        if (accept("(")) {
            value = sum();
            if (!accept(")"))
                fail("A bracket is not closed.");
            return value;
        }
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc())
            fail("Expected a number at \"{}\".", rest_);
        rest_.remove_prefix(end - rest_.data());
        return value;
    }

    std::string_view rest_;
};

/// The C library converts times only in the process's own zone.
void enterZone(const std::string& name) {
    if (!is_regular_file(std::filesystem::path("/usr/share/zoneinfo/" + name)))
        fail("There is no time zone called {}.", name);
    setenv("TZ", name.c_str(), 1);
    tzset();
}

std::string convertTime(const Json& arguments) {
    std::tm time{};
    time.tm_isdst = -1;
    std::istringstream given(arguments.at("date").get<std::string>() + " " + arguments.at("time").get<std::string>());
    if (!(given >> std::get_time(&time, "%Y-%m-%d %H:%M")))
        fail("The date must be YYYY-MM-DD, and the time HH:MM.");
    const std::string target = arguments.at("target_timezone");
    enterZone(arguments.at("source_timezone"));
    const std::time_t moment = std::mktime(&time);
    enterZone(target);
    localtime_r(&moment, &time);
    return fmt::format("{:02}:{:02} in {}", time.tm_hour, time.tm_min, target);
}

std::string lookUpCode(const Json& arguments, const Json& codes) {
    const std::string name = arguments.at("name");
    for (const auto& entry : codes.at(arguments.at("kind").get<std::string>()).items())
        if (strcasecmp(entry.key().c_str(), name.c_str()) == 0)
            return entry.value().at(arguments.at("form").get<std::string>());
    fail("Nothing of that kind is called {}.", name);
}

} // namespace

std::string runSampleTool(const ToolCall& call, const Json& codes) try {
    const Json arguments = Json::parse(call.arguments);
    if (call.name == "calculate")
        return fmt::format("{:.15g}", Calculator(arguments.at("expression").get<std::string>()).result());
    if (call.name == "convert_time")
        return convertTime(arguments);
    if (call.name == "look_up_code")
        return lookUpCode(arguments, codes);
    fail("There is no tool called {}.", call.name);
} catch (const Error& error) {
    return std::string("Error: ") + error.what();
} catch (const Json::exception&) {
    return "Error: The arguments do not fit the tool's parameters.";
}

} // namespace parlor::bench
