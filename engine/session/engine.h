#pragma once

#include "engine/base/error.h"
#include "engine/base/system/memory.h"
#include "engine/base/token.h"
#include "engine/decode/sampling.h"
#include "engine/device/gpus.h"
#include "engine/session/eyesight.h"
#include "engine/text/message.h"
#include "engine/text/model_tokenizer.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace parlor {

/// Call first in main(). Where OpenBLAS has guessed the wrong kernels for this CPU, which it does as it loads, this
/// starts the program again in place with the right ones.
void prepareProcess(char** argv);

enum class Compute { Auto, Blas, Avx2, Avx512, AvxVnni, Neon };
enum class CacheType { F16, F32, Q8_0 };
enum class Quantization { None, Q8_0 };

class MemoryPlan;
class ModelFile;

/// Looks for a draft that suits a model.
using DraftFinder = std::optional<ModelFile> (*)(const ModelFile& model);

struct LoadOptions {
    Compute compute = Compute::Auto;
    int threads = 0;                            ///< 0 is defaultThreads().
    Quantization quantize = Quantization::None; ///< Applies to float weights.
    /// Called on the loading thread, with a fraction from 0 to 1.
    std::function<void(double)> onProgress = nullptr;
    std::stop_token stop = {};
    /// A small model with the same vocabulary, or a prediction head in a file of its own, for speculative decoding.
    const ModelFile* draft = nullptr;
    /// Spreads the layers over these machines, a process each, in place of running them here. Needs parlor-worker.
    std::vector<std::string> hosts = {};
    /// Keeps the system from paging the weights out. Where it cannot be done, the model runs with a notice.
    bool lockWeights = false;
    /// Without a `draft`, this loads the model's own prediction head, or else what `findDraft` gives, if it fits in
    /// memory and the model runs on this computer.
    bool guesses = true;
    DraftFinder findDraft = nullptr;
    /// Of the session that such a drafter must leave room for. 0 is the default.
    int context = 0;
    CacheType cache = CacheType::F16;
    /// Unset keeps to the CPU. A GPU leaves room for the cache of that same session.
    std::optional<GpuChoice> gpu = std::nullopt;
};

/// One machine's part of a model.
struct HostShare {
    std::string host;
    int firstLayer = 0;
    int layers = 0;
    std::uint64_t weightBytes = 0;
    std::uint64_t freeBytes = 0; ///< Its free memory before it loaded them.
};

struct ModelInfo {
    std::filesystem::path path; ///< Absolute: the GGUF file (its first part), or the folder.
    std::string name;
    std::string architecture;
    std::string weightType; ///< The type that holds most of the weights, such as "Q4_K".
    std::uint64_t parameters = 0;
    std::uint64_t weightBytes = 0;
    std::uint64_t activeBytes = 0; ///< The weights that one token reads, which set the speed of decoding.
    int layers = 0;
    int vocabulary = 0;
    int trainedContext = 0;
    int defaultContext = 0;
    bool hasChatTemplate = false;     ///< Without one, chats use ChatML, and each says so in a notice.
    bool canToggleThinking = false;   ///< Whether its template heeds ChatOptions::thinking.
    bool thinksByDefault = false;     ///< Whether its template asks for thinking when ChatOptions::thinking is unset.
    bool canCallTools = false;        ///< Whether its own template has tools. If not, a plain prompt offers them.
    bool canInfill = false;           ///< Whether it has the tokens for Engine::tokenizeInfill().
    bool runsFromDisk = false;        ///< Whether it was loaded with too little memory free on this computer.
    Sampling recommended;             ///< The model's own values where it has them, and Parlor's elsewhere.
    std::vector<std::string> notices; ///< What the user should know, such as that the model will be slow.
    /// The one that the model uses itself. Only a model that is opened for its tokens may lack it.
    std::optional<ModelTokenizer> tokenizer = std::nullopt;
    bool hasPredictionHead = false;
    bool isPredictionHead = false; ///< It holds nothing else, and so was opened as a draft.
    /// Once it is loaded, the name of the file that guesses for it. That is its own name for its own head, and empty
    /// for none.
    std::string drafter = {};
    std::optional<Eyesight> eyesight = std::nullopt; ///< Set if it takes pictures.
    std::string blindness = {};                      ///< Otherwise, a sentence or two that say so, and why.
    std::string chatTemplate = {};                   ///< The Jinja that its chats go through.
};

/// A model that has been checked through (files, shapes, tokenizer and template) with no weight read, so that it takes
/// little time and memory. Throws an Error that names the cause if the model would not run.
class ModelFile {
public:
    enum class Use {
        Text,
        Tokens, ///< The model need not have a tokenizer that Parlor can run.
        Draft,  ///< Likewise, and it may be a prediction head alone.
    };

    /// `projector` names the mmproj file of a GGUF model that sees, where that is not found beside it.
    explicit ModelFile(const std::filesystem::path& path, Use use = Use::Text,
                       const std::filesystem::path& projector = {});

    const ModelInfo& info() const;

    /// As a share of the time that this model takes for a token, going by their sizes. Empty if it cannot draft for it.
    std::optional<double> costOfGuessBy(const ModelFile& draft) const;

    struct Contents;

private:
    friend class DeviceTrial;
    friend class Engine;
    friend class MemoryPlan;
    std::shared_ptr<const Contents> contents_;
};

/// A loaded model and the threads that run it. Use it and its sessions from one thread at a time.
class Engine {
public:
    /// Throws Cancelled if `options.stop` is triggered, and FileChanged if the file has changed since it was opened.
    explicit Engine(const ModelFile& file, const LoadOptions& options = {});
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    const ModelFile& file() const;
    /// The file's, with any notices from loading.
    const ModelInfo& info() const;

    /// With whatever makes its guesses.
    MemoryPlan memoryPlan(CacheType cache, int batch) const;

    /// The CPU's back end: never Auto.
    Compute compute() const;
    /// For people, such as "AVX-512 VNNI" or "OpenBLAS (Haswell)".
    std::string computeDescription() const;

    /// Unset on the CPU alone. After a GPU has been lost, the last of the model's notices says so.
    const std::optional<GpuShare>& gpu() const;

    /// Empty unless LoadOptions::hosts were given. Throws HostLost without waiting, and so serves to watch them.
    std::vector<HostShare> hosts() const;

    int threads() const;
    /// Applies from the next step of any session. 0 is defaultThreads().
    void setThreads(int threads);
    /// With another number for decoding, which waits for memory rather than for arithmetic.
    void setThreads(int threads, int decodingThreads);

    /// The tokens of a text to be continued, with the start token that the model expects. No control token is parsed.
    std::vector<Token> tokenizePrompt(std::string_view text) const;
    /// Likewise for a prompt that its author has laid out with control tokens, whose spellings are parsed.
    std::vector<Token> tokenizeFormatted(std::string_view text) const;
    /// The prompt that asks for what lies between two texts, after parts of other files. They all stay text.
    std::vector<Token> tokenizeInfill(std::string_view prefix, std::string_view suffix,
                                      std::span<const NamedText> otherFiles = {}) const;

    struct State;

private:
    friend class Session;
    friend class Stopwatch;
    std::unique_ptr<State> state_;
};

/// One for each physical core that this process may use.
int defaultThreads();

/// The most threads that an Engine runs.
int maxThreads();

} // namespace parlor
