#include "engine/base/cpu.h"
#include "engine/base/fail.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/process.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/model/loading/build_model.h"
#include "engine/session/back_ends.h"
#include "engine/session/internals.h"
#include "engine/stages/device_stage.h"
#include "engine/text/infill.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

namespace parlor {
namespace {

/// A few tokens may differ, such as markers that one release has added: a wrong guess costs only time.
void checkDraft(const ModelFile::Contents& main, const ModelFile::Contents& draft) {
    bool alike = main.info.vocabulary == draft.info.vocabulary;
    if (main.tokenizer && draft.tokenizer) {
        const std::size_t size = std::max(main.tokenizer->size(), draft.tokenizer->size());
        std::size_t different = 0;
        for (Token token = 0; static_cast<std::size_t>(token) < size; ++token)
            different += main.tokenizer->bytes(token) != draft.tokenizer->bytes(token) ? 1 : 0;
        alike = different <= size / 100;
    }
    if (!alike)
        fail("{} cannot draft for {}, because their vocabularies differ. Choose a small model of the same family.",
             draft.info.path, main.info.name);
}

DraftCosts typicalDraftCosts(const ModelInfo& main, const ModelFile* draft) {
    // Each token of a batch goes to experts of its own, whose weights must be read too.
    const bool hasExperts = main.activeBytes < main.weightBytes / 2;
    const double share =
        draft ? static_cast<double>(draft->info().activeBytes) / static_cast<double>(main.activeBytes) : 0;
    return {.check = hasExperts ? 0.5 : 0.15, .guess = share};
}

/// The tables of embeddings, which no store holds, as far as they fit in `room`.
std::vector<MemoryLock::Part> mappedTablesOf(const Model& model, std::uint64_t room) {
    std::vector<MemoryLock::Part> parts;
    for (const Matrix& table : {model.spec.tiedOutput ? Matrix() : model.embedding,
                                model.layerEmbeddings ? model.layerEmbeddings->table : Matrix()}) {
        if (table.foreign == nullptr && storedBytes(table) <= room)
            room -= parts.emplace_back(table.data, storedBytes(table)).size();
    }
    return parts;
}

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
    : file(modelFile), draftFile(options.draft != nullptr ? std::optional(*options.draft) : std::nullopt),
      contents(fileContents), info(file.info()), quantize(options.quantize), readingThreads(options.threads),
      decodingThreads(options.threads), cpu(kernelsFor(options.compute), options.threads, defaultThreads()),
      draftMeter(typicalDraftCosts(info, options.draft)) {}

MemoryPlan Engine::State::memoryPlan(CacheType type, int batch) const {
    return MemoryPlan(file, {type, batch, quantize, draftFile ? &*draftFile : nullptr});
}

CacheOptions Engine::State::affordableCache(const SessionOptions& options, std::size_t sequences) const {
    const MemoryPlan plan = memoryPlan(options.cache, options.batch);
    const std::uint64_t room = roomForCaches() / sequences;
    // Hosts may have raised the default above the plan's own.
    const int wanted = options.context != 0 ? options.context : std::min(info.defaultContext, plan.contextWithin(room));
    plan.checkContext(wanted, room);
    return contents.caches.optionsFor(wanted, options.batch, options.cache);
}

void Engine::State::lockWeights() try {
    if (cluster)
        fail("That is not done on hosts.");
    if (info.runsFromDisk)
        fail("Too little is free.");
    weightsLock.emplace(heldMemory);
} catch (const Error& error) {
    info.notices.push_back(fmt::format("The model is not locked in memory. {}", error.what()));
}

bool Engine::State::run(std::span<const Segment> segments, const std::stop_token& stop) {
    const auto isDecoding = [](const Segment& segment) { return segment.tokens.size() == 1 || segment.isDraft; };
    return model.run(segments, std::ranges::all_of(segments, isDecoding) ? decodingThreads : readingThreads, stop);
}

Engine::Engine(const ModelFile& file, const LoadOptions& options)
    : state_(std::make_unique<State>(file, *file.contents_, options)) {
    openblas::check();
    State& state = *state_;
    const ModelFile::Contents* draft = options.draft ? options.draft->contents_.get() : nullptr;
    if (draft != nullptr)
        checkDraft(state.contents, *draft);
    const MemoryPlan plan = state.memoryPlan();
    state.info.defaultContext = plan.defaultContext();

    const bool isSpread = !options.hosts.empty();
    if (isSpread)
        state.spread(options);

    const MemoryNeed need = isSpread ? MemoryNeed{.draft = plan.engine().draft} : plan.engine();
    const std::uint64_t available = freeMemory();
    state.info.runsFromDisk = !need.fitsIn(available);
    if (state.info.runsFromDisk)
        state.info.notices.push_back(
            fmt::format("The model needs {} and only {} of memory is free, so it is read from the disk as it runs and "
                        "will be slow. A smaller model or quantisation would be much faster.",
                        describeBytes(need.withHeadroom()), describeBytes(available)));
    state.weights = state.cpu.makeWeightStore(
        {.fileBytes = (isSpread ? 0 : state.contents.matrixBytes) + (draft ? draft->matrixBytes : 0),
         .quantize = options.quantize == Quantization::Q8_0,
         .leaveMapped = state.info.runsFromDisk,
         .onProgress = options.onProgress,
         .stop = options.stop,
         .onHeld = [&state](MemoryLock::Part part) { state.heldMemory.push_back(part); }});

    const std::uint64_t spare = available - std::min(available, plan.whole(0).withHeadroom());
    const auto loadHere = [&](const ModelFile::Contents& contents) {
        Model model = buildModel(contents.checkpoint, contents.spec, *state.weights);
        std::ranges::copy(mappedTablesOf(model, spare), std::back_inserter(state.heldMemory));
        return std::make_unique<DeviceStage>(state.cpu, contents.checkpoint, std::move(model));
    };
    if (!isSpread)
        state.model.append(loadHere(state.contents));
    if (draft != nullptr)
        state.draft.emplace(draft->spec).append(loadHere(*draft));
    if (options.lockWeights)
        state.lockWeights();
    spdlog::info("Loaded {} ({}, {}) on {}, {} threads; OpenBLAS core {}", info().name, info().architecture,
                 info().weightType, state.cpu.kernels().name, threads(), openblas::coreName());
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

Compute Engine::compute() const {
    return computeOf(state_->cpu.kernels());
}

std::string Engine::computeDescription() const {
    const std::string here =
        compute() == Compute::Blas ? fmt::format("OpenBLAS ({})", openblas::coreName()) : state_->cpu.kernels().name;
    return state_->cluster ? here + ", spread over hosts" : here;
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

std::vector<Token> Engine::tokenizeInfill(std::string_view prefix, std::string_view suffix) const {
    const Tokenizer& tokenizer = state_->contents.requireTokenizer();
    if (!info().canInfill)
        fail("{} has no tokens for filling in the middle.", info().name);
    return withStartToken(tokenizer.encode(infillPrompt(tokenizer, prefix, suffix)), tokenizer);
}

int defaultThreads() {
    return std::min(coreCounts().physical, maxThreads());
}

int maxThreads() {
    return ThreadPool::maxThreads;
}

} // namespace parlor
