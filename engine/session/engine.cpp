#include "engine/base/cpu.h"
#include "engine/base/fail.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/process.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/model/loading/build_model.h"
#include "engine/model/loading/packer.h"
#include "engine/session/back_ends.h"
#include "engine/session/internals.h"
#include "engine/session/tuning.h"
#include "engine/text/infill.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

namespace parlor {
namespace {

int threadCount(int wanted) {
    return std::min(wanted > 0 ? wanted : defaultThreads(), maxThreads());
}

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
             draft.info.path.string(), main.info.name);
}

DraftCosts typicalDraftCosts(const ModelInfo& main, const ModelFile* draft) {
    // Each token of a batch goes to experts of its own, whose weights must be read too.
    const bool hasExperts = main.activeBytes < main.weightBytes / 2;
    const double share =
        draft ? static_cast<double>(draft->info().activeBytes) / static_cast<double>(main.activeBytes) : 0;
    return {.check = hasExperts ? 0.5 : 0.15, .guess = share};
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

Engine::Engine(const ModelFile& file, const LoadOptions& options)
    : state_(new State{.file = file,
                       .contents = *file.contents_,
                       .info = file.info(),
                       .workspace = {kernelsFor(options.compute), threadCount(options.threads)}}) {
    openblas::check();
    const ModelFile::Contents& contents = state_->contents;
    const ModelFile::Contents* draft = options.draft ? options.draft->contents_.get() : nullptr;
    if (draft != nullptr)
        checkDraft(contents, *draft);
    setThreads(options.threads);
    state_->quantize = options.quantize;
    state_->info.defaultContext = contents.defaultContext(draft);
    state_->draftMeter = DraftMeter(typicalDraftCosts(contents.info, options.draft));

    const bool isSpread = !options.hosts.empty();
    if (isSpread)
        state_->spread(options);

    const bool quantize = options.quantize == Quantization::Q8_0;
    const std::uint64_t available = freeMemory();
    const std::uint64_t fileBytes = (isSpread ? 0 : contents.matrixBytes) + (draft ? draft->matrixBytes : 0);
    const std::uint64_t parameters = contents.info.parameters + (draft ? draft->info.parameters : 0);
    // Packed weights cannot be paged out, so some room must be left.
    const std::uint64_t needed =
        quantize ? std::min<std::uint64_t>(fileBytes, rowBytes(WeightType::Q8_0, parameters)) : fileBytes;
    const std::uint64_t neededWithRoom = needed + std::min(needed, memoryHeadroom);
    const bool fits = neededWithRoom < available;
    if (!fits)
        state_->info.notices.push_back(
            fmt::format("The model needs {} and only {} of memory is free, so it is read from the disk as it runs and "
                        "will be slow. A smaller model or quantisation would be much faster.",
                        describeBytes(neededWithRoom), describeBytes(available)));

    Packer packer(state_->workspace, {.fileBytes = fileBytes,
                                      .quantize = quantize,
                                      .leaveMapped = !fits,
                                      .onProgress = options.onProgress,
                                      .stop = options.stop});
    const auto place = [&](const Matrix& matrix, const MappedFile& from) { return packer.place(matrix, from); };
    if (!isSpread)
        state_->model = buildModel(contents.checkpoint, contents.mapped.spec, place);
    if (draft != nullptr) {
        state_->draftContents = options.draft->contents_;
        state_->draft = buildModel(draft->checkpoint, draft->mapped.spec, place);
    }
    state_->packedWeights = packer.takeMemory();
    state_->checkFiles();
    spdlog::info("Loaded {} ({}, {}) on {}, {} threads; OpenBLAS core {}", info().name, info().architecture,
                 info().weightType, state_->workspace.kernels.name, threads(), openblas::coreName());
}

Engine::~Engine() {
    state_.reset();
    trimHeap();
}

void Engine::State::checkFiles() const {
    for (const ModelFile::Contents* each : {&contents, draftContents.get()})
        if (each != nullptr)
            for (const auto& mapped : each->checkpoint.files)
                mapped->checkUnchanged();
}

const ModelFile& Engine::file() const {
    return state_->file;
}

const ModelInfo& Engine::info() const {
    return state_->info;
}

Compute Engine::compute() const {
    return computeOf(state_->workspace.kernels);
}

std::string Engine::computeDescription() const {
    const std::string here = compute() == Compute::Blas ? fmt::format("OpenBLAS ({})", openblas::coreName())
                                                        : state_->workspace.kernels.name;
    return state_->cluster ? here + ", spread over hosts" : here;
}

int Engine::threads() const {
    return state_->threads;
}

void Engine::setThreads(int threads) {
    setThreads(threads, threads);
}

void Engine::setThreads(int threads, int decodingThreads) {
    state_->workspace.setThreads(threadCount(threads));
    state_->threads = threadCount(threads);
    state_->decodingThreads = threadCount(decodingThreads);
    state_->hostThreads = {threads, decodingThreads};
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
