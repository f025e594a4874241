#include "engine/base/arithmetic.h"
#include "engine/base/cpu.h"
#include "engine/base/fail.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/process.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/session/back_ends.h"
#include "engine/session/internals.h"
#include "engine/text/infill.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

namespace parlor {
namespace {

std::vector<Token> withStartToken(std::vector<Token> tokens, const Tokenizer& tokenizer) {
    if (const auto bos = tokenizer.bos(); bos && tokenizer.addsBos() && (tokens.empty() || tokens.front() != *bos))
        tokens.insert(tokens.begin(), *bos);
    return tokens;
}

} // namespace

void prepareProcess(char** argv) {
    constexpr const char* variable = "OPENBLAS_CORETYPE";
    if (const auto core = openblas::betterCore(cpuFeatures(), openblas::coreName()); core && !std::getenv(variable))
        restartWithVariable(argv, variable, core->c_str());
}

Engine::State::State(const ModelFile& modelFile, const ModelFile::Contents& fileContents, const LoadOptions& options)
    : file(modelFile), contents(fileContents), info(file.info()), quantize(options.quantize),
      readingThreads(options.threads), decodingThreads(options.threads),
      cpu(kernelsFor(options.compute), options.threads, defaultThreads()) {}

void Engine::State::refuseIfSpread(const char* action) const {
    if (cluster)
        fail("A model that is spread over hosts cannot be {}.", action);
}

MemoryPlan Engine::State::memoryPlan(CacheType type, int batch) const {
    return MemoryPlan(file, {type, batch, quantize, draftFile ? &*draftFile : nullptr, draftPlan.has_value(),
                             draftPlan ? draftPlan->quantize : Quantization::None});
}

void Engine::State::chooseDraft(const LoadOptions& options) {
    const bool isChosen = options.draft != nullptr;
    if (!isChosen && (!options.guesses || !options.hosts.empty()))
        return;
    if (isChosen)
        chosenDraftName = toUtf8(draftFile.emplace(*options.draft).info().path);
    else if (!info.hasPredictionHead && options.findDraft != nullptr)
        draftFile = options.findDraft(file);

    const ModelFile::Contents* given = draftFile ? draftFile->contents_.get() : nullptr;
    if (given != nullptr)
        checkDraft(contents, *given);
    if (given != nullptr && given->info.isPredictionHead && !options.hosts.empty())
        fail("{} is a prediction head, which cannot draft for a model on other hosts.", given->info.path);
    // A guess needs no more than 8 bits, which OpenBLAS would only have to decode again.
    draftPlan = planDraft(contents, given, quantize, &cpu.kernels() == &blasKernels() ? quantize : Quantization::Q8_0);
    if (!isChosen && !memoryPlan(options.cache).whole(options.context).fitsIn(freeMemory())) {
        draftPlan.reset();
        draftFile.reset();
    }
}

CacheOptions Engine::State::affordableCache(const SessionOptions& options, std::size_t sequences) const {
    const MemoryPlan plan = memoryPlan(options.cache, options.batch);
    const std::uint64_t room = roomForCaches() / sequences;
    // Hosts may have raised the default above the plan's own.
    const int wanted = options.context != 0 ? options.context : std::min(info.defaultContext, plan.contextWithin(room));
    plan.checkContext(wanted, room);
    return contents.caches.optionsFor(wanted, options.batch, options.cache);
}

std::size_t Engine::State::mostLogitRows() const {
    constexpr std::size_t mostBytes = 64'000'000;
    return divideUp(mostBytes, contents.spec.vocabulary * sizeof(float));
}

bool Engine::State::run(std::span<const Segment> segments, const std::stop_token& stop) {
    const auto isDecoding = [](const Segment& segment) { return segment.tokens.size() == 1 || segment.isDraft; };
    const int threads = std::ranges::all_of(segments, isDecoding) ? decodingThreads : readingThreads;
    if (failure)
        std::rethrow_exception(failure);
    // It may have experts, and no stage.
    if (gpu)
        cpu.setThreads(threads);
    return model.run(segments, threads, stop);
}

Engine::Engine(const ModelFile& file, const LoadOptions& options)
    : state_(std::make_unique<State>(file, *file.contents_, options)) {
    openblas::check();
    State& state = *state_;
    if (state.info.isPredictionHead)
        fail("{} is a prediction head, which can only be a draft.", state.info.path);
    state.chooseDraft(options);
    state.draftMeter = DraftMeter(typicalDraftCosts(state.info, state.draftPlan));
    state.info.defaultContext = state.memoryPlan().defaultContext();
    state.load(options);
    if (options.lockWeights)
        state.lockWeights();
    spdlog::info("Loaded {} ({}, {}) on {}, {} threads; OpenBLAS core {}", info().name, info().architecture,
                 info().weightType, computeDescription(), threads(), openblas::coreName());
}

Engine::~Engine() {
    state_.reset();
    trimHeap();
}

const ModelFile& Engine::file() const {
    return state_->file;
}

const ModelInfo& Engine::info() const {
    return state_->info;
}

MemoryPlan Engine::memoryPlan(CacheType cache, int batch) const {
    return state_->memoryPlan(cache, batch);
}

Compute Engine::compute() const {
    return computeOf(state_->cpu.kernels());
}

std::string Engine::computeDescription() const {
    const std::string here =
        compute() == Compute::Blas ? fmt::format("OpenBLAS ({})", openblas::coreName()) : state_->cpu.kernels().name;
    const std::optional<GpuShare>& share = gpu();
    if (!share)
        return state_->cluster ? here + ", spread over hosts" : here;
    if (share->layers == info().layers && !share->leavesExperts)
        return share->gpu.name;
    return fmt::format("{} for {} of {} layers{}, and the CPU ({}) for the rest", share->gpu.name, share->layers,
                       info().layers, share->leavesExperts ? " without their experts" : "", here);
}

const std::optional<GpuShare>& Engine::gpu() const {
    return state_->gpuShare;
}

int Engine::threads() const {
    return state_->readingThreads > 0 ? std::min(state_->readingThreads, maxThreads()) : defaultThreads();
}

void Engine::setThreads(int threads) {
    setThreads(threads, threads);
}

void Engine::setThreads(int threads, int decodingThreads) {
    state_->cpu.setThreads(threads);
    state_->readingThreads = threads;
    state_->decodingThreads = decodingThreads;
}

std::vector<Token> Engine::tokenizePrompt(std::string_view text) const {
    const Tokenizer& tokenizer = state_->contents.requireTokenizer();
    return withStartToken(tokenizer.encode(text), tokenizer);
}

std::vector<Token> Engine::tokenizeFormatted(std::string_view text) const {
    const Tokenizer& tokenizer = state_->contents.requireTokenizer();
    return withStartToken(tokenizer.encode(MarkedText{{std::string(text)}}), tokenizer);
}

std::vector<Token> Engine::tokenizeInfill(std::string_view prefix, std::string_view suffix,
                                          std::span<const NamedText> otherFiles) const {
    const Tokenizer& tokenizer = state_->contents.requireTokenizer();
    if (!info().canInfill)
        fail("{} has no tokens for filling in the middle.", info().name);
    return withStartToken(tokenizer.encode(infillPrompt(tokenizer, prefix, suffix, otherFiles)), tokenizer);
}

int defaultThreads() {
    return std::min(coreCounts().physical, maxThreads());
}

int maxThreads() {
    return ThreadPool::maxThreads;
}

} // namespace parlor
