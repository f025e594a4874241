#include "app/cli/files.h"
#include "app/cli/model_options.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

const char* nameOfKind(GpuInfo::Kind kind) {
    return kind == GpuInfo::Kind::Discrete ? "discrete" : kind == GpuInfo::Kind::Integrated ? "integrated" : "software";
}

void printDevice(const nlohmann::ordered_json& device) {
    const auto text = [&](const char* field) { return device.value(field, ""); };
    std::cout << fmt::format("{:10}{}\n{:10}{}{} free\n", text("device"), text("name"), "",
                             device.contains("driver") ? fmt::format("{}, {}, ", text("kind"), text("driver")) : "",
                             describeBytes(device["free_bytes"]));
    if (device.contains("problem"))
        std::cout << fmt::format("{:10}{}\n", "", text("problem"));
    else if (device.contains("prefill_tokens_per_second"))
        std::cout << fmt::format("{:10}reads about {:.1f} and writes about {:.1f} tokens/s\n", "",
                                 device.value("prefill_tokens_per_second", 0.0),
                                 device.value("decode_tokens_per_second", 0.0));
}

} // namespace

void devices(const Arguments& arguments) {
    app::DeviceWish wish = deviceWish(arguments);
    std::optional<ModelFile> model;
    if (!arguments.model.empty()) {
        model.emplace(modelPath(arguments.model), ModelFile::Use::Tokens);
        wish.measuresSince = app::DeviceRecords(wish.records).startAfresh();
    }
    const app::DeviceChooser chooser(wish);
    if (chooser.hasListingCrashed())
        printNotices({"Parlor closed unexpectedly while it looked for GPUs. Give a model to try once more."});
    const std::vector<GpuInfo> gpus = chooser.list();
    app::DeviceFindings findings = model ? chooser.measureAll(*model, {}) : app::DeviceFindings();

    auto all = nlohmann::ordered_json::array();
    const auto add = [&](const app::DeviceFinding& found, nlohmann::ordered_json device) {
        if (!found.problem.empty())
            device["problem"] = found.problem;
        if (found.speeds.reading > 0)
            device.update({{"prefill_tokens_per_second", found.speeds.reading},
                           {"decode_tokens_per_second", found.speeds.writing}});
        all.push_back(std::move(device));
    };
    add(findings[app::cpuIdentity],
        {{"device", "cpu"}, {"name", "CPU"}, {"kind", "cpu"}, {"free_bytes", freeMemory()}});
    for (const GpuInfo& gpu : gpus)
        add(gpu.problem.empty() ? findings[gpu.identity()] : app::DeviceFinding{.problem = gpu.problem},
            {{"device", fmt::format("vulkan:{}", gpu.index)},
             {"name", gpu.name},
             {"kind", nameOfKind(gpu.kind)},
             {"driver", gpu.driver},
             {"free_bytes", gpu.freeBytes}});
    if (arguments.json)
        printJson(all);
    else
        std::ranges::for_each(all, printDevice);
}

} // namespace parlor::cli
