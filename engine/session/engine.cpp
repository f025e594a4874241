#include "engine/base/cpu.h"
#include "engine/base/fail.h"
#include "engine/base/process.h"
#include "engine/base/profile.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/model/loading/build_model.h"
#include "engine/model/loading/packer.h"
#include "engine/session/internals.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

namespace parlor {
namespace {

const Kernels& kernelsFor(Compute compute) {
    if (compute == Compute::Auto)
        compute = avx512Kernels() ? Compute::Avx512 : avx2Kernels() ? Compute::Avx2 : Compute::Blas;
    if (compute == Compute::Blas)
        return blasKernels();
    const Kernels* tuned = compute == Compute::Avx512 ? avx512Kernels() : avx2Kernels();
    if (tuned == nullptr)
        fail("This CPU does not have {}.", compute == Compute::Avx512 ? "AVX-512 with VNNI" : "AVX2");
    return *tuned;
}

int threadCount(int wanted) {
    return std::min(wanted > 0 ? wanted : defaultThreads(), maxThreads());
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
    const bool quantize = options.quantize == Quantization::Q8_0;
    const std::uint64_t available = availableMemory();
    // Packed weights cannot be paged out, so some room must be left.
    const std::uint64_t needed =
        quantize ? std::min<std::uint64_t>(contents.matrixBytes, rowBytes(WeightType::Q8_0, state_->info.parameters))
                 : contents.matrixBytes;
    const std::uint64_t neededWithRoom = needed + std::min(needed, memoryHeadroom);
    const bool fits = neededWithRoom < available;
    if (!fits)
        state_->info.notices.push_back(
            fmt::format("The model needs {} and only {} of memory is free, so it is read from the disk as it runs and "
                        "will be slow. A smaller model or quantisation would be much faster.",
                        describeBytes(neededWithRoom), describeBytes(available)));

    Packer packer(state_->workspace, {.fileBytes = contents.matrixBytes,
                                      .quantize = quantize,
                                      .leaveMapped = !fits,
                                      .onProgress = options.onProgress,
                                      .stop = options.stop});
    state_->model =
        buildModel(contents.checkpoint, contents.mapped.spec,
                   [&](const Matrix& matrix, const MappedFile& from) { return packer.place(matrix, from); });
    state_->packedWeights = packer.takeMemory();
    spdlog::info("Loaded {} ({}, {}) on {}, {} threads; OpenBLAS core {}", info().name, info().architecture,
                 info().weightType, state_->workspace.kernels.name, threads(), openblas::coreName());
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
    const Kernels* kernels = &state_->workspace.kernels;
    return kernels == avx512Kernels() ? Compute::Avx512 : kernels == avx2Kernels() ? Compute::Avx2 : Compute::Blas;
}

std::string Engine::computeDescription() const {
    return compute() == Compute::Blas ? fmt::format("OpenBLAS ({})", openblas::coreName())
                                      : state_->workspace.kernels.name;
}

int Engine::threads() const {
    return static_cast<int>(state_->workspace.pool().size());
}

void Engine::setThreads(int threads) {
    state_->workspace.setThreads(threadCount(threads));
}

std::vector<Token> Engine::tokenizePrompt(std::string_view text) const {
    const Tokenizer& tokenizer = state_->contents.requireTokenizer();
    std::vector<Token> tokens = tokenizer.encode(text);
    if (const auto bos = tokenizer.bos(); bos && tokenizer.addsBos())
        tokens.insert(tokens.begin(), *bos);
    return tokens;
}

std::vector<OperationTime> Engine::profile(const std::function<void()>& work) {
    Profile profile;
    state_->workspace.pool().profile = &profile;
    const auto detach = [](State* state) { state->workspace.pool().profile = nullptr; };
    const std::unique_ptr<State, decltype(detach)> attached(state_.get());
    work();

    const auto seconds = [](Profile::Clock::duration time) { return std::chrono::duration<double>(time).count(); };
    std::vector<OperationTime> operations;
    for (const auto& [name, time] : profile.times())
        operations.push_back({fmt::format("{}{}{}", name.first, name.second.empty() ? "" : ": ", name.second),
                              seconds(time.total), seconds(time.total - time.parallel),
                              seconds(time.parallel - time.worked / threads())});
    std::ranges::sort(operations, std::greater(), &OperationTime::seconds);
    return operations;
}

int defaultThreads() {
    return std::min(physicalCores(), maxThreads());
}

int maxThreads() {
    return ThreadPool::maxThreads;
}

std::uint64_t freeMemory() {
    return availableMemory();
}

} // namespace parlor
