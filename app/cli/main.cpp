#include "app/cli/arguments.h"
#include "app/cli/console.h"
#include "app/cli/interruption.h"
#include "app/cli/library.h"
#include "app/cli/option_checks.h"
#include "app/cli/parser_grammar.h"

#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <iostream>

namespace parlor::cli {
namespace {

constexpr int failure = 1;
constexpr int wrongUsage = 2;

constexpr auto examples = R"(Examples:
  parlor-cli pull HuggingFaceTB/SmolLM2-135M-Instruct
  parlor-cli chat model.gguf
  parlor-cli generate model.gguf --prompt "Once upon a time" --max-tokens 50

A subcommand's --help lists its options. The manual is parlor-cli(1).)";

using Command = void (*)(const Arguments&);

/// The grammar of the command line. It is all in one source because CLI11 is slow to compile.
class Parser {
public:
    Parser() {
        // Or a text that starts with a slash would be an option there.
        app_.allow_windows_style_options(false);
        app_.set_version_flag("--version", "parlor-cli " PARLOR_VERSION);
        app_.require_subcommand(0, 1);
        addChat();
        addGenerate();
        addServe();
        addLogits();
        addTokenize();
        addTemplate();
        addPerplexity();
        addPasskey();
        addBench();
        addDevices();
        addInspect();
        addRead();
        addEmbed();
        addTools();
        addLibraryCommands();
        checkValuesOf(app_);
        // The footer is set last, or each command would inherit it.
        app_.footer(examples);
    }

    int run(int argc, char** argv) {
        if (argc > 1 && argv[1] == completionRequest) {
            spdlog::set_level(spdlog::level::off);
            printCompletions(grammarOf(app_), std::vector<std::string>(argv + 2, argv + argc));
            return 0;
        }
        try {
            app_.parse(argc, argv);
        } catch (const CLI::ParseError& error) {
            return app_.exit(error) == 0 ? 0 : wrongUsage;
        }
        if (chosen_ == nullptr) {
            std::cerr << app_.help();
            return wrongUsage;
        }
        spdlog::set_default_logger(spdlog::stderr_logger_mt("parlor"));
        spdlog::set_level(given_.verbose ? spdlog::level::info : spdlog::level::warn);
        noteUnusedOptions(*app_.get_subcommands().front(), given_);
        int status = 0;
        try {
            chosen_(given_);
        } catch (const Cancelled&) {
            status = interruptedStatus;
        }
        if (!std::cout.flush())
            throw Error("Standard output cannot be written.");
        return status;
    }

private:
    void addChat() {
        CLI::App& command = addModelCommand("chat", "Chat in the terminal", chat);
        command.add_option("MESSAGE", given_.message, "Answer this and exit; piped text goes with it");
        command.add_option("--attach", given_.attachedFiles, "A picture, a text or a document; - is standard input")
            ->type_name("FILE")
            ->allow_extra_args(false);
        command.add_option("--system", given_.system, "The system prompt");
        command.add_option("--mcp", given_.mcpFile, "An mcp.json, whose servers' tools the model may ask for")
            ->type_name("FILE");
        command.add_option("--allow-tool", given_.allowedTools, "Run it unasked; or offer calculate or current_time")
            ->allow_extra_args(false);
        addReplyOptions(command);
    }

    void addGenerate() {
        CLI::App& command = addModelCommand("generate", "Write one reply or completion", generate);
        CLI::App* input = command.add_option_group("Input")->require_option(1);
        input->add_option("--prompt", given_.prompt, "Text to continue, with no chat template");
        input->add_option("--prompt-file", given_.promptFile, "The same from a file; - is standard input")
            ->type_name("FILE");
        addMessages(*input);
        addTokens(*input);
        command.add_flag("--ignore-eos", given_.ignoreEos, "Go on past the model's end tokens");
        addReplyOptions(command);
        addJson(command);
    }

    void addServe() {
        CLI::App& command =
            addModelCommand("serve", "Serve to clients of OpenAI, Anthropic, Ollama and llama.cpp", serve);
        server::Access& access = given_.access;
        command.add_option("--host", access.address, "Any but loopback needs a key")->capture_default_str();
        command.add_option("--port", access.port, "0 is any free one")
            ->check(CLI::Range(0, 65535))
            ->capture_default_str();
        command.add_option("--api-key", access.key, "What clients must send")->envname("PARLOR_API_KEY");
        command.add_option("--allow-origin", access.origins, "A web page's origin that may use the API; * is all")
            ->allow_extra_args(false);
        command.add_option("--allow-host", access.hosts, "A name by which clients may reach this computer")
            ->allow_extra_args(false);
        command.add_option("--parallel", given_.parallelReplies, "Replies at once, where memory allows")
            ->check(CLI::Range(1, server::limits::parallel))
            ->capture_default_str();
        command.add_option("--embedding-model", given_.embeddingModels, "The usual model to embed or to rank with")
            ->type_name("MODEL")
            ->allow_extra_args(false);
        addTemplateFile(command);
        addDecodingOptions(command);
    }

    void addLogits() {
        CLI::App& command = addModelCommand("logits", "Write each token's logits as a NumPy array", logits);
        CLI::App& input = *command.add_option_group("Input");
        addTokens(input);
        addMessages(input);
        input.require_option(1);
        command.add_option("--out", given_.outFile, "The .npy file: float32 [tokens, vocabulary]")
            ->type_name("FILE")
            ->required();
        addEngineOptions(command);
        addJson(command);
    }

    void addTokenize() {
        CLI::App& command = addModelCommand("tokenize", "Print a text's token ids", tokenize);
        addTextFile(command);
        addJson(command);
    }

    void addTemplate() {
        CLI::App& command = addCommand("template", "Print the prompt that a chat template renders", renderTemplate);
        CLI::App* source = command.add_option_group("Source")->require_option(1, 2);
        addModel(*source);
        addTemplateFile(*source);
        command.add_option("--bos", given_.bos, "The template's bos_token, without a model");
        command.add_option("--eos", given_.eos, "The template's eos_token, without a model");
        addMessages(command)->required();
        addTemplateOptions(command);
        addJson(command);
    }

    void addPerplexity() {
        CLI::App& command = addModelCommand("perplexity", "Measure how well the model predicts a text", perplexity);
        addTextFile(command);
        addEngineOptions(command);
        addJson(command);
    }

    void addPasskey() {
        CLI::App& command = addModelCommand("passkey", "Test whether the model finds a number in a long text", passkey);
        addCount(command, "--depths", given_.depths, 1, "Places to hide it at, evenly spaced")->capture_default_str();
        addEngineOptions(command);
        addJson(command);
    }

    void addBench() {
        CLI::App& command = addModelCommand("bench", "Time prompt reading and decoding", bench);
        addCount(command, "-p", given_.promptTokens, 0, "Prompt tokens; 0 skips that test")->capture_default_str();
        addCount(command, "-n", given_.decodedTokens, 0, "Decoded tokens; 0 skips that test")->capture_default_str();
        addCount(command, "-d", given_.depth, 0, "Tokens already in the cache")->capture_default_str();
        addCount(command, "-r", given_.runs, 1, "Runs, of which the median counts")->capture_default_str();
        addCount(command, "--step", given_.stepTokens, 1, "Decode this many tokens a call, as checking a draft does");
        addCount(command, "--parallel", given_.sequences, 1, "Decode this many sequences together");
        command.add_flag("--profile", given_.profile, "Split one more run's time by operation, on standard error");
        addEngineOptions(command);
        addJson(command);
    }

    void addDevices() {
        CLI::App& command =
            addCommand("devices", "List the CPU and the GPUs; with a model, measure them again", devices);
        addModel(command);
        addJson(command);
    }

    void addInspect() {
        CLI::App& command = addModelCommand("inspect", "Say whether a model runs, and the memory it needs", inspect);
        addCacheSize(command);
        addJson(command);
    }

    void addRead() {
        CLI::App& command = addCommand("read", "Print the text that a model gets from an attachment", readDocument);
        command.add_option("FILE", given_.file, "Text, PDF, office file, EPUB or web page; - is standard input")
            ->required();
        addJson(command);
    }

    void addEmbed() {
        CLI::App& command = addModelCommand("embed", "Print an embedding model's vectors for some texts", embed);
        command.add_option("FILE", given_.file, "A JSON array of strings; - is standard input")->required();
        addChoice(command, "--as", given_.purpose,
                  {{"query", Embedder::Purpose::Query}, {"passage", Embedder::Purpose::Passage}},
                  "Add the prefix that the model has for that side of a search");
        addComputeOptions(command);
        addJson(command);
    }

    void addTools() {
        CLI::App& command = addCommand("tools", "List the tools of MCP servers, or call one", tools);
        command.add_option("--mcp", given_.mcpFile, "An mcp.json (default: the window's)")->type_name("FILE");
        command.add_option("--call", given_.toolCall, "A tool's name, and its arguments as a JSON object")
            ->option_text("NAME JSON")
            ->expected(2)
            ->allow_extra_args(false);
        addJson(command);
    }

    void addLibraryCommands() {
        CLI::App& pulling = addCommand("pull", "Download a model from the hub, and print its path", nullptr);
        pulling.add_option("REPOSITORY", given_.model, "OWNER/REPO, OWNER/REPO:QUANT, or a link")->required();
        const CLI::Option* force = pulling.add_flag("--force")->description("Even if it will not run or fit");
        pulling.callback([this, force] { chosen_ = *force ? pullAnyway : pull; });
        addJson(pulling);

        addJson(addCommand("list", "List the models on this computer", list));

        CLI::App& removing = addCommand("rm", "Delete a model that Parlor has downloaded", removeDownload);
        removing.add_option("NAME", given_.model, "As list shows it, or its path")->required();
        addJson(removing);
    }

    CLI::App& addCommand(const char* name, const char* description, Command action) {
        CLI::App* command = app_.add_subcommand(name, description)->callback([this, action] { chosen_ = action; });
        command->add_flag("-v,--verbose", given_.verbose, "Log to standard error");
        return *command;
    }

    CLI::App& addModelCommand(const char* name, const char* description, Command action) {
        CLI::App& command = addCommand(name, description, action);
        addModel(command)->required();
        return command;
    }

    CLI::Option* addModel(CLI::App& to) {
        return to.add_option("MODEL", given_.model,
                             "A GGUF file, a Hugging Face folder or any file in it, or a name that list prints");
    }
    CLI::Option* addMessages(CLI::App& to) {
        return to
            .add_option("--messages", given_.messagesFile, "A JSON array of role and content; - is standard input")
            ->type_name("FILE");
    }
    CLI::Option* addTokens(CLI::App& to) {
        return to.add_option("--tokens", given_.tokensFile, "A JSON array of token ids; - is standard input")
            ->type_name("FILE");
    }
    void addTextFile(CLI::App& to) {
        to.add_option("FILE", given_.file, "UTF-8 text; - is standard input")->required();
    }
    void addTemplateFile(CLI::App& to) {
        to.add_option("--template", given_.templateFile, "A Jinja file, in place of the model's chat template")
            ->type_name("FILE");
    }
    void addJson(CLI::App& to) { to.add_flag("--json", given_.json, "Print one JSON value"); }

    template <typename Count>
    static CLI::Option* addCount(CLI::App& to, const char* name, Count& count, int least, const char* description) {
        return to.add_option(name, count, description)->check(CLI::Range(least, 1 << 30).description(""));
    }

    template <typename Field, typename Value = Field>
    static CLI::Option* addChoice(CLI::App& to, const char* name, Field& field,
                                  const std::map<std::string, Value>& choices, const char* description) {
        const auto choose = [&field, choices](const std::string& choice) { field = choices.at(choice); };
        return to.add_option_function<std::string>(name, choose, description)
            ->transform(CLI::IsMember(choices, CLI::ignore_case));
    }

    CLI::Option* addCacheSize(CLI::App& to) {
        addCount(to, "--context", given_.session.context, 1, "The cache's capacity in tokens");
        return addChoice(to, "--kv", given_.session.cache,
                         {{"f16", CacheType::F16}, {"f32", CacheType::F32}, {"q8_0", CacheType::Q8_0}},
                         "The cache's type (default f16)");
    }

    void addComputeOptions(CLI::App& to) {
        to.add_option("-t,--threads", given_.threads, "Threads (default: one for each physical core)")
            ->check(CLI::Range(1, maxThreads()));
        to.add_flag("--exact", given_.exact, "OpenBLAS with a float32 cache, whatever --kernels and --kv say");
        addChoice(to, "--kernels", given_.compute,
                  {{"auto", Compute::Auto},
                   {"blas", Compute::Blas},
                   {"avx2", Compute::Avx2},
                   {"avxvnni", Compute::AvxVnni},
                   {"avx512", Compute::Avx512},
                   {"neon", Compute::Neon}},
                  "The back end");
        addChoice(to, "--quantize", given_.quantize, {{"q8_0", Quantization::Q8_0}},
                  "Quantise float weights while loading");
    }

    void addEngineOptions(CLI::App& to) {
        addComputeOptions(to);
        to.add_option_function<std::string>(
              "--device", [this](const std::string& name) { readDevice(name, given_.device); },
              "Where the layers run; vulkan:N is one that devices lists")
            ->type_name("TEXT:{auto,cpu,vulkan}");
        addCount(to, "--gpu-layers", given_.device.layers, 0,
                 "The most layers that a GPU takes (default: all that fit)");
        to.add_flag("--cpu-experts", given_.device.leavesExperts, "Keep the experts off the GPU, even where they fit");
        addCacheSize(to);
        addCount(to, "--sinks", given_.session.sinks, 0, "Tokens pinned at the cache's start when it wraps");
        to.add_option("--batch", given_.session.batch, "Tokens a forward call")->check(CLI::Range(1, 1 << 16));
        to.add_flag("--mlock", given_.lockWeights, "Keep the weights in memory, so that they are never paged out");
        to.add_option("--projector", given_.projector, "A GGUF model's mmproj file, if it is not found beside it")
            ->type_name("FILE");
        to.add_option("--hosts", given_.hostsFile, "A file with a host on each line, to spread the layers over")
            ->type_name("FILE");
    }

    void addTemplateOptions(CLI::App& to) {
        addChoice<std::optional<bool>, bool>(to, "--thinking", given_.thinking, {{"on", true}, {"off", false}},
                                             "Where the template allows a choice");
        to.add_option("--template-variables", given_.templateVariables, "Values for the template, as a JSON object");
    }

    void addReplyOptions(CLI::App& to) {
        addCount(to, "--max-tokens", given_.maxTokens, 0,
                 "The reply's length limit. Without it, a reply ends if it loops, or at 32768");
        addTemplateFile(to);
        addTemplateOptions(to);
        addDecodingOptions(to);
    }

    void addDecodingOptions(CLI::App& to) {
        addEngineOptions(to);
        addChoice(to, "--speculate", given_.speculate, {{"auto", true}, {"off", false}},
                  "Guess tokens ahead where that saves time (default auto)");
        to.add_option("--draft", given_.draft, "A small model or a prediction head, to make the guesses")
            ->type_name("MODEL");

        CLI::App& group = *to.add_option_group("Sampling", "The defaults are the model's own, where it has them");
        SamplingArguments& sampling = given_.sampling;
        group.add_option("--temperature", sampling.temperature, "0 is greedy")->check(CLI::Range(0.0, 100.0));
        addCount(group, "--top-k", sampling.topK, 0, "0 is off");
        group.add_option("--top-p", sampling.topP, "1 is off")->check(CLI::Range(0.0, 1.0));
        group.add_option("--min-p", sampling.minP, "0 is off")->check(CLI::Range(0.0, 1.0));
        group.add_option("--repeat-penalty", sampling.repeatPenalty, "1 is off")->check(CLI::Range(0.01, 100.0));
        addCount(group, "--repeat-last-n", sampling.repeatLastN, -1, "The tokens that penalties look at; -1 is all");
        group.add_option("--presence-penalty", sampling.presencePenalty, "0 is off")->check(CLI::Range(-100.0, 100.0));
        group.add_option("--frequency-penalty", sampling.frequencyPenalty, "0 is off")
            ->check(CLI::Range(-100.0, 100.0));
        group.add_option("--seed", sampling.seed, "The same seed gives the same text")
            ->check([](const std::string& seed) {
                errno = 0;
                const bool isTooLarge = std::strtoull(seed.c_str(), nullptr, 0) == ULLONG_MAX && errno == ERANGE;
                return seed.starts_with('-') || isTooLarge
                           ? "A seed is 0 or more, and below 2^64. For a random one, leave the option out."
                           : "";
            });
    }

    CLI::App app_{"Parlor's engine without its window, for scripts, benchmarks and checks.", "parlor-cli"};
    Arguments given_;
    Command chosen_ = nullptr;
};

} // namespace
} // namespace parlor::cli

int main(int argc, char** argv) {
    try {
        parlor::cli::exitOnInterruption();
        parlor::prepareProcess(argv);
        parlor::cli::prepareStreams();
        return parlor::cli::Parser().run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "parlor-cli: " << error.what() << '\n';
        return parlor::cli::failure;
    }
}
