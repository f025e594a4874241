#pragma once

#include "engine/session/session.h"

namespace parlor::test {

using Row = std::vector<float>;

/// The largest error that exact mode may have, as a share of the largest logit.
constexpr double exactTolerance = 5e-4;

/// Tokens, and the logits that transformers gives at some of their positions.
struct ReferenceRun {
    std::string name;
    int context;
    int sinks;
    std::vector<Token> tokens;
    std::vector<std::size_t> positions;
    std::vector<Row> logits;

    bool wraps() const { return tokens.size() > static_cast<std::size_t>(context); }
};

/// The folder of a tiny checkpoint, which also holds its model.gguf if it has one.
std::filesystem::path tinyModel(const std::filesystem::path& model);
std::vector<std::string> tinyModels();

std::vector<ReferenceRun> referenceRuns(const std::filesystem::path& model);
ReferenceRun referenceRun(const std::filesystem::path& model, std::string_view name = "plain");

/// Exact mode, unless a field says otherwise.
struct Setup {
    Compute compute = Compute::Blas;
    CacheType cache = CacheType::F32;
    Quantization quantize = Quantization::None;
    int batch = 512;
    int threads = 1;
};

/// Appends tokens to a session, and returns a row for each.
std::vector<Row> logitsOf(Session& session, std::span<const Token> tokens);

/// The rows at the run's positions.
std::vector<Row> logitsOf(const std::filesystem::path& model, const ReferenceRun& run, const Setup& setup = {});

/// Each row's largest difference as a share of the largest expected logit, rising. A NaN counts as infinite.
std::vector<double> rowErrors(const std::vector<Row>& actual, const std::vector<Row>& expected);
double largestError(const std::vector<Row>& actual, const std::vector<Row>& expected);

} // namespace parlor::test

#define VERIFY_CLOSE(actual, expected)                                                                                 \
    QCOMPARE_LT(parlor::test::largestError(actual, expected), parlor::test::exactTolerance)
