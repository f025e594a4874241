#pragma once

#include "app/scheduler/device_choice.h"
#include "app/server/access.h"
#include "app/server/request_limits.h"
#include "engine/session/embedder.h"
#include "engine/session/session.h"

namespace parlor::cli {

/// Sampling values from the command line, which replace the model's recommended ones.
struct SamplingArguments {
    std::optional<float> temperature;
    std::optional<int> topK;
    std::optional<float> topP;
    std::optional<float> minP;
    std::optional<float> repeatPenalty;
    std::optional<int> repeatLastN;
    std::optional<float> presencePenalty;
    std::optional<float> frequencyPenalty;
    std::optional<std::uint64_t> seed;
};

/// Every command's arguments. main.cpp says which command takes which, and what each means.
struct Arguments {
    std::string model;
    std::string file;
    Embedder::Purpose purpose = Embedder::Purpose::Plain;
    bool json = false;
    bool verbose = false;

    int threads = 0;
    Compute compute = Compute::Auto;
    app::DeviceWish device{.kind = app::DeviceWish::Kind::Auto};
    bool exact = false;
    bool lockWeights = false;
    Quantization quantize = Quantization::None;
    std::optional<std::string> hostsFile;
    SessionOptions session;

    std::optional<std::string> prompt;
    std::string promptFile;
    std::string messagesFile;
    std::string tokensFile;
    std::string outFile;
    std::string system;
    std::optional<std::string> message;
    std::vector<std::string> attachedFiles;
    std::string mcpFile;
    std::vector<std::string> allowedTools;
    std::vector<std::string> toolCall; ///< A name and its arguments, or nothing.
    std::optional<int> maxTokens;
    bool ignoreEos = false;
    SamplingArguments sampling;
    bool speculate = true;
    std::string draft;
    std::string projector;

    std::string templateFile;
    std::string templateVariables;
    std::optional<bool> thinking;
    std::string bos;
    std::string eos;

    int promptTokens = 512;
    int decodedTokens = 128;
    int depth = 0;
    int runs = 5;
    int stepTokens = 1;
    int sequences = 1;
    bool profile = false;

    int depths = 5;

    server::Access access;
    int parallelReplies = server::limits::usualParallel;
    std::vector<std::string> embeddingModels;
};

void bench(const Arguments& arguments);
void chat(const Arguments& arguments);
void devices(const Arguments& arguments);
void generate(const Arguments& arguments);
void embed(const Arguments& arguments);
void inspect(const Arguments& arguments);
void logits(const Arguments& arguments);
void passkey(const Arguments& arguments);
void perplexity(const Arguments& arguments);
void readDocument(const Arguments& arguments);
void renderTemplate(const Arguments& arguments);
void serve(const Arguments& arguments);
void tokenize(const Arguments& arguments);
void tools(const Arguments& arguments);

} // namespace parlor::cli
