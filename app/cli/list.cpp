#include "app/cli/arguments.h"
#include "app/cli/files.h"
#include "app/cli/library.h"
#include "app/cli/library_application.h"
#include "app/library/core/library_settings.h"
#include "app/library/core/model_names.h"
#include "app/library/core/prospects.h"
#include "app/library/core/verdicts.h"
#include "engine/base/system/memory.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

struct Row {
    app::FoundModel model;
    app::Verdict verdict;

    QString name() const { return app::listedName(model); }
};

nlohmann::ordered_json toJson(const Row& row) {
    const auto& [model, verdict] = row;
    nlohmann::ordered_json json{{"name", row.name().toStdString()},        {"path", model.path.toStdString()},
                                {"source", model.source.toStdString()},    {"bytes", model.bytes},
                                {"removable", model.download.has_value()}, {"runs", verdict.runs()}};
    if (!verdict.runs()) {
        json["reason"] = verdict.problem.toStdString();
        return json;
    }
    json["architecture"] = verdict.architecture.toStdString();
    json["quantization"] = verdict.quantization.toStdString();
    json["parameters"] = verdict.parameters;
    json["fits_in_memory"] = app::fitOf(verdict.weightBytes) == app::Fit::Fits;
    return json;
}

void print(const Row& row) {
    const auto& [model, verdict] = row;
    QStringList facts{verdict.architecture, verdict.runs() ? app::describeParameterCount(verdict.parameters) : "",
                      verdict.quantization, QString::fromStdString(describeBytes(model.bytes)), model.source};
    facts.removeAll("");
    const QString state = verdict.runs() ? app::describeFit(app::fitOf(verdict.weightBytes)) : "Does not run";
    std::cout << fmt::format("{}\n  {}. {}\n  {}\n", row.name().toStdString(), facts.join(", ").toStdString(),
                             (state + ". " + verdict.problem).trimmed().toStdString(), model.path.toStdString());
}

} // namespace

void list(const Arguments& arguments) {
    const LibraryApplication application;
    const app::Findings findings = app::discoverModels(app::placesToLook(app::LibrarySettings()));
    app::Verdicts verdicts;
    auto json = nlohmann::ordered_json::array();
    for (const app::FoundModel& model : findings.models) {
        const Row row{model, verdicts.judge(model)};
        if (row.verdict.isAccessory)
            continue;
        json.push_back(toJson(row));
        if (!arguments.json)
            print(row);
    }
    verdicts.save();

    if (arguments.json)
        printJson(json);
    else if (json.empty())
        std::cerr << "No models were found. Get one with: parlor-cli pull OWNER/REPO\n";
    for (const app::OwnDownload& download : findings.unfinished)
        std::cerr << download.model.id().toStdString() << " is unfinished: pull resumes it, and rm deletes it.\n";
}

} // namespace parlor::cli
