#include "app/scheduler/device_records.h"

#include "engine/base/system/drivers.h"
#include "engine/base/system/replace_file.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <chrono>
#include <fstream>

namespace parlor::app {
namespace {

constexpr auto findingsName = "devices.json";
constexpr auto crashesName = "driver-crashes.txt";

/// Another release has other kernels and shaders.
nlohmann::json readFindings(const std::filesystem::path& folder) {
    nlohmann::json empty{{"version", 1}, {"release", PARLOR_VERSION}, {"models", nlohmann::json::object()}};
    auto stored = folder.empty() ? empty : nlohmann::json::parse(std::ifstream(folder / findingsName), nullptr, false);
    const bool isOurs = stored.is_object() && stored["version"] == empty["version"] &&
                        stored["release"] == empty["release"] && stored["models"].is_object();
    return isOurs ? stored : empty;
}

} // namespace

DeviceFindings DeviceRecords::findingsFor(const std::string& model) const try {
    DeviceFindings findings;
    nlohmann::json stored = readFindings(folder_);
    for (const auto& [device, found] : stored["models"][model].items())
        findings[device] = {
            {found.at("reading"), found.at("writing")}, found.at("problem"), found.at("layers"), found.at("time")};
    return findings;
} catch (const nlohmann::json::exception&) {
    return {};
}

void DeviceRecords::keep(const std::string& model, const DeviceFindings& findings) const try {
    if (folder_.empty())
        return;
    nlohmann::json stored = readFindings(folder_);
    nlohmann::json& own = stored["models"][model] = nlohmann::json::object();
    for (const auto& [device, found] : findings)
        own[device] = {{"reading", found.speeds.reading},
                       {"writing", found.speeds.writing},
                       {"problem", found.problem},
                       {"layers", found.usualLayers},
                       {"time", found.time}};
    makePrivateFolder(folder_);
    replaceFile(folder_ / findingsName, stored.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
} catch (const Error& error) {
    spdlog::info("{}", error.what()); // They can be measured again.
}

void DeviceRecords::watchDrivers() const try {
    if (folder_.empty())
        return;
    makePrivateFolder(folder_);
    noteDriverCrashesIn(folder_ / crashesName);
} catch (const Error& error) {
    spdlog::info("{}", error.what());
}

std::set<std::string> DeviceRecords::crashes() const {
    std::set<std::string> names;
    std::ifstream file(folder_ / crashesName);
    for (std::string line; !folder_.empty() && std::getline(file, line);)
        names.insert(line);
    return names;
}

std::int64_t DeviceRecords::startAfresh() const {
    if (std::error_code missing; !folder_.empty())
        std::filesystem::remove(folder_ / crashesName, missing);
    return now();
}

std::int64_t DeviceRecords::now() {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

} // namespace parlor::app
