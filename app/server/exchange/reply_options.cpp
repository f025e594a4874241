#include "app/server/exchange/reply_options.h"

#include "app/server/request_limits.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>

namespace parlor::server {
namespace {

/// OpenAI's fields, then those of other servers.
const Json& unsupportedFields() {
    static const Json fields = Json::parse(R"({
        "best_of": 1, "functions": null, "function_call": "none", "audio": null, "modalities": ["text"],
        "moderation": null, "web_search_options": false,
        "grammar": "", "json_schema": null, "mirostat": 0, "typical_p": 1, "tfs_z": 1, "dry_multiplier": 0,
        "xtc_probability": 0, "dynatemp_range": 0, "lora": null, "min_tokens": 0, "use_beam_search": false,
        "stop_token_ids": null, "bad_words": null, "include_stop_str_in_output": false, "guided_json": null,
        "guided_regex": null, "guided_choice": null, "guided_grammar": null, "structured_outputs": null,
        "chat_template": "", "prompt_logprobs": null, "top_n_sigma": -1, "allowed_token_ids": null, "n_probs": 0,
        "adaptive_target": -1, "top_a": 0, "tfs": 1, "typical": 1, "mirostat_mode": 0, "no_repeat_ngram_size": 0,
        "documents": null, "logits_processors": null, "prompt_embeds": null})");
    return fields;
}

void readSampling(const Field& body, Request& request) {
    struct Real {
        const char* name;
        float Sampling::* member;
        double least;
        double most;
    };
    static constexpr Real reals[] = {{"temperature", &Sampling::temperature, 0, 2},
                                     {"top_p", &Sampling::topP, 0, 1},
                                     {"min_p", &Sampling::minP, 0, 1},
                                     {"presence_penalty", &Sampling::presencePenalty, -2, 2},
                                     {"frequency_penalty", &Sampling::frequencyPenalty, -2, 2},
                                     {"repeat_penalty", &Sampling::repeatPenalty, 0.01, 100},
                                     {"repetition_penalty", &Sampling::repeatPenalty, 0.01, 100}};
    Sampling& sampling = request.reply.sampling;
    for (const Real& real : reals) {
        if (const Field given = body[real.name]) {
            sampling.*real.member = static_cast<float>(given.number(real.least, real.most));
            request.givenReals.push_back(real.member);
        }
    }
    if (const Field given = body["top_k"]) {
        sampling.topK = std::max(given.integer(-1), 0);
        request.givenCounts.push_back(&Sampling::topK);
    }
    if (const Field given = body["repeat_last_n"]) {
        sampling.repeatLastN = given.integer(-1);
        request.givenCounts.push_back(&Sampling::repeatLastN);
    }
    if (const Field seed = body["seed"]) {
        if (!seed.json().is_number_integer())
            seed.refuse("must be a whole number.");
        // Clients made for llama.cpp send -1 for none.
        if (seed.json() != -1)
            sampling.seed = seed.json().get<std::uint64_t>();
    }
}

/// llama.cpp's list of the steps to take, by name or as a string of letters, and transformers' switch for them all.
void readSamplers(const Field& body, Request& request) {
    Sampling& sampling = request.reply.sampling;
    const auto set = [&](float Sampling::* member, float value) {
        sampling.*member = value;
        request.givenReals.push_back(member);
    };
    const Field samplers = body["samplers"];
    const auto lacks = [&](char letter, std::initializer_list<std::string_view> names) {
        if (samplers.isString())
            return !samplers.string().empty() && samplers.string().find(letter) == std::string::npos;
        const auto isNamed = [&](const Field& item) { return std::ranges::count(names, item.string()) > 0; };
        return !samplers.json().empty() && std::ranges::none_of(samplers.items(), isNamed);
    };
    if (lacks('k', {"top_k", "top-k"})) {
        sampling.topK = 0;
        request.givenCounts.push_back(&Sampling::topK);
    }
    if (lacks('p', {"top_p", "top-p", "nucleus"}))
        set(&Sampling::topP, 1);
    if (lacks('m', {"min_p", "min-p"}))
        set(&Sampling::minP, 0);
    if (lacks('t', {"temperature", "temp"}))
        set(&Sampling::temperature, 1);
    if (lacks('e', {"penalties"})) {
        set(&Sampling::repeatPenalty, 1);
        set(&Sampling::presencePenalty, 0);
        set(&Sampling::frequencyPenalty, 0);
    }
    if (!body["do_sample"].booleanOr(true))
        set(&Sampling::temperature, 0);
}

void readEnds(const Field& body, Request& request) {
    const Field most =
        firstGiven({body["max_completion_tokens"], body["max_tokens"], body["n_predict"], body["max_new_tokens"],
                    body["max_output_tokens"], memberOf(body["options"], "num_predict")});
    // Ollama's -2 fills the context.
    const int tokens = most ? most.integer(most.path() == "options.num_predict" ? -2 : -1) : -1;
    request.reply.maxTokens = tokens < 0 ? std::nullopt : std::optional(tokens);
    request.reply.ignoreEnd = body["ignore_eos"].booleanOr(false);

    const Field stop = firstGiven({body["stop"], body["stop_sequences"], memberOf(body["options"], "stop")});
    for (const Field& text : stop.isString() ? std::vector{stop} : stop.items(limits::stops)) {
        if (text.string().size() > limits::stopBytes)
            text.refuse(fmt::format("is longer than {} bytes.", limits::stopBytes));
        request.stops.push_back(text.string());
    }
    if (const Field indent = body["n_indent"])
        request.leastIndent = indent.integer(0);
    if (const Field time = body["t_max_predict_ms"]; time && time.integer(-1) > 0)
        request.timeToWrite = std::chrono::milliseconds(time.integer(1));
}

/// OpenAI's object by tokens' ids, or llama.cpp's list of pairs, in which false bans a token.
void readBiases(const Field& given, Request& request) {
    constexpr double strongest = 100;
    const auto add = [&](Token token, const Field& bias) {
        request.reply.biases[token] =
            static_cast<float>(bias.json() == false ? -strongest : bias.number(-strongest, strongest));
    };
    if (!given.json().is_object()) {
        for (const Field& pair : given.items(limits::objectMembers)) {
            const std::vector<Field> both = pair.items();
            if (both.size() != 2)
                pair.refuse("must hold a token's id and its bias.");
            add(both[0].integer(0), both[1]);
        }
        return;
    }
    for (const auto& [name, bias] : given.json().items()) {
        Token token = -1;
        if (std::from_chars(name.data(), name.data() + name.size(), token).ptr != name.data() + name.size() ||
            token < 0)
            given[name.c_str()].refuse("is not named by a token's id.");
        add(token, given[name.c_str()]);
    }
}

Prompt readPrompt(const Field& given) {
    if (!given.isList())
        return {given.string()};
    Prompt prompt;
    for (const Field& token : given.items())
        prompt.tokens.push_back(token.integer(0));
    return prompt;
}

} // namespace

Request readRequest(Job job, const Field& body) {
    refuseUnsupported(body, unsupportedFields());
    Request request{.job = job, .model = body["model"].stringOr(""), .stream = body["stream"].booleanOr(false)};
    if (const Field longest = body["truncate_prompt_tokens"]; longest && longest.integer(-1) > 0)
        request.longestPrompt = longest.integer(1);
    // Ollama's, which yield to the request's own fields.
    if (const Field options = body["options"]; options.json().is_object()) {
        refuseUnsupported(options, unsupportedFields());
        readSampling(options, request);
    }
    readSampling(body, request);
    readSamplers(body, request);
    readEnds(body, request);
    readBiases(body["logit_bias"], request);
    return request;
}

void readThinking(const Field& body, Request& request) {
    ChatOptions& chat = request.chat;
    const Field given = body["chat_template_kwargs"];
    const Json variables = given ? Json::parse(given.object()) : Json::object();
    for (const auto& [name, value] : variables.items())
        if (name.ends_with("_token") && value.is_string())
            throw ApiError::unsupported(given[name.c_str()].path(), "Its text would be read as control tokens.");
    const Field reasoning = body["reasoning"];
    const Field think = body["think"];
    const Field thinking = body["thinking"];
    chat.templateVariables = variables.dump();
    readEffort(firstGiven({think.isString() ? think : body["reasoning_effort"],
                           reasoning.isString() ? reasoning : memberOf(reasoning, "effort")}),
               request);

    if (const Field type = memberOf(thinking, "type"))
        chat.thinking = type.string() != "disabled";
    for (const Field& isOn : {body["enable_thinking"], reasoning, memberOf(reasoning, "enabled"), think, thinking})
        if (isOn.json().is_boolean())
            chat.thinking = isOn.booleanOr(true);
    const Field budget = firstGiven({body["thinking_budget_tokens"], body["thinking_token_budget"],
                                     memberOf(reasoning, "max_tokens"), memberOf(thinking, "budget_tokens")});
    if (budget && budget.integer(-1) >= 0)
        request.reply.thinkingBudget = budget.integer(0);
    request.showsThinking =
        body["include_reasoning"].booleanOr(true) && !memberOf(reasoning, "exclude").booleanOr(false);
}

void readEffort(const Field& effort, Request& request) {
    ChatOptions& chat = request.chat;
    const std::string level = effort.stringOr("auto");
    if (level == "auto")
        return;
    const bool thinks = level != "none" && level != "minimal" && level != "off";
    chat.thinking = thinks;
    Json variables = Json::parse(chat.templateVariables);
    if (level != "on")
        variables.emplace("reasoning_effort", thinks ? level : "low");
    chat.templateVariables = variables.dump();
}

void readOdds(const Field& body, bool isAsked, Request& request) {
    const Field top = body["top_logprobs"];
    const int alternatives = top ? top.integer(0, limits::alternatives) : 0;
    if (isAsked)
        request.reply.alternatives = alternatives;
    else if (alternatives > 0)
        top.refuse("needs 'logprobs' to be true.");
}

void readPrompts(const Field& given, Request& request) {
    const bool isBatch = given.isList() && !given.json().empty() && !given.json().front().is_number();
    for (const Field& prompt : isBatch ? given.items(limits::choices) : std::vector{given})
        request.prompts.push_back(readPrompt(prompt));
}

void readCopies(const Field& body, Request& request) {
    const Field copies = firstGiven({body["n_cmpl"], body["n"]});
    request.copies = copies ? copies.integer(1, limits::choices) : 1;
    if (request.choices() > limits::choices)
        copies.refuse(
            fmt::format("asks for {} replies in all, and a request may have {}.", request.choices(), limits::choices));
}

} // namespace parlor::server
