#include "tests/engine/models/reference_run.h"

#include "engine/base/fail.h"
#include "tests/support/test_data.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>

namespace parlor::test {

std::filesystem::path tinyModel(const std::filesystem::path& model) {
    return referenceData("models") / model;
}

std::vector<std::string> tinyModels() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(referenceData("models")))
        names.push_back(entry.path().filename().string());
    std::ranges::sort(names);
    return names;
}

std::vector<ReferenceRun> referenceRuns(const std::filesystem::path& model) {
    const auto described = nlohmann::json::parse(readFile(tinyModel(model) / "runs.json"));
    std::vector<ReferenceRun> runs;
    for (const auto& [name, fields] : described.items()) {
        ReferenceRun run{name, fields["context"], fields["sinks"], fields["tokens"], fields["rows"], {}};
        const std::string bytes = readFile(tinyModel(model) / (name + ".f32"));
        const std::size_t rowBytes = bytes.size() / run.positions.size();
        for (std::size_t start = 0; start < bytes.size(); start += rowBytes)
            std::memcpy(run.logits.emplace_back(rowBytes / sizeof(float)).data(), &bytes[start], rowBytes);
        runs.push_back(std::move(run));
    }
    return runs;
}

ReferenceRun referenceRun(const std::filesystem::path& model, std::string_view name) {
    for (const ReferenceRun& run : referenceRuns(model))
        if (run.name == name)
            return run;
    fail("{} has no run named {}.", model, name);
}

std::vector<Row> logitsOf(Session& session, std::span<const Token> tokens) {
    std::vector<Row> rows;
    session.evaluate(tokens, Session::Logits::All,
                     [&](std::span<const float> row) { rows.emplace_back(row.begin(), row.end()); });
    return rows;
}

std::vector<Row> logitsOf(const std::filesystem::path& model, const ReferenceRun& run, const Setup& setup) {
    Engine engine(ModelFile(model, ModelFile::Use::Tokens),
                  {.compute = setup.compute, .threads = setup.threads, .quantize = setup.quantize});
    Session session(engine, {.context = run.context, .batch = setup.batch, .cache = setup.cache, .sinks = run.sinks});
    const std::vector<Row> all = logitsOf(session, run.tokens);
    std::vector<Row> wanted;
    wanted.reserve(run.positions.size());
    for (const std::size_t position : run.positions)
        wanted.push_back(all.at(position));
    return wanted;
}

std::vector<double> rowErrors(const std::vector<Row>& actual, const std::vector<Row>& expected) {
    if (expected.empty() || !std::ranges::equal(actual, expected, {}, &Row::size, &Row::size))
        return {HUGE_VAL};
    double largest = 0;
    std::vector<double> errors(expected.size());
    for (std::size_t row = 0; row < expected.size(); ++row) {
        for (std::size_t token = 0; token < expected[row].size(); ++token) {
            const double difference = std::abs(actual[row][token] - expected[row][token]);
            errors[row] = std::isnan(difference) ? HUGE_VAL : std::max(errors[row], difference);
            largest = std::max<double>(largest, std::abs(expected[row][token]));
        }
    }
    for (double& error : errors)
        error /= largest;
    std::ranges::sort(errors);
    return errors;
}

double largestError(const std::vector<Row>& actual, const std::vector<Row>& expected) {
    return rowErrors(actual, expected).back();
}

} // namespace parlor::test
