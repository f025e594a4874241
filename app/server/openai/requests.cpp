#include "app/server/openai/requests.h"

#include "app/server/openai/messages.h"
#include "app/server/request_limits.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace parlor::server {
namespace {

/// OpenAI's fields, then those of other servers, that would change the result. Each is let through if it is empty
/// or has the value that changes nothing.
const Json& unsupportedFields() {
    static const Json fields = Json::parse(R"({
        "n": 1, "best_of": 1, "echo": false, "logit_bias": null, "functions": null, "function_call": "none",
        "audio": null, "modalities": ["text"], "moderation": null, "verbosity": "medium", "web_search_options": false,
        "grammar": "", "json_schema": null, "mirostat": 0, "typical_p": 1, "tfs_z": 1, "dry_multiplier": 0,
        "xtc_probability": 0, "dynatemp_range": 0, "lora": null, "min_tokens": 0, "use_beam_search": false,
        "stop_token_ids": null, "bad_words": null, "include_stop_str_in_output": false, "guided_json": null,
        "guided_regex": null, "guided_choice": null, "guided_grammar": null, "structured_outputs": null,
        "chat_template": "", "add_generation_prompt": true, "continue_final_message": false, "prompt_logprobs": null,
        "top_n_sigma": -1, "allowed_token_ids": null, "n_cmpl": 1, "n_probs": 0, "n_indent": 0,
        "adaptive_target": -1, "top_a": 0, "tfs": 1, "typical": 1, "mirostat_mode": 0, "no_repeat_ngram_size": 0,
        "documents": null, "logits_processors": null, "prompt_embeds": null, "format": "text"})");
    return fields;
}

/// Of the names that several servers have for one thing. The last if none is given.
Field firstGiven(const std::vector<Field>& names) {
    const auto given = std::ranges::find_if(names, [](const Field& field) { return static_cast<bool>(field); });
    return given != names.end() ? *given : names.back();
}

/// Where servers differ on a field's type, one that is no object has no members.
Field memberOf(const Field& field, const char* name) {
    static const Json nothing;
    return field.json().is_object() ? field[name] : Field(nothing);
}

void refuseUnsupported(const Field& body) {
    for (const auto& [name, neutral] : unsupportedFields().items()) {
        const Field field = body[name.c_str()];
        const Json& given = field.json();
        const bool isBlank = given.is_string() && given.get_ref<const std::string&>().empty();
        // An empty object is how a web search is asked for.
        if (!given.is_null() && given != neutral && !isBlank && (!given.empty() || name == "web_search_options"))
            throw ApiError::unsupported(field.path(),
                                        neutral.is_null() ? "" : "Leave it out, or make it " + neutral.dump() + ".");
    }
}

void refuseOtherEndpoints(const Field& body, Endpoint endpoint) {
    using Names = std::vector<const char*>;
    const bool isChat = endpoint == Endpoint::Chat;
    for (const char* name : isChat ? Names{"prompt", "suffix"} : Names{"messages", "tools", "response_format"})
        if (!body[name].json().empty())
            throw ApiError::unsupported(name,
                                        isChat ? "It is for /v1/completions." : "It is for /v1/chat/completions.");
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
    request.reply.wrap = false;

    const Field stop = firstGiven({body["stop"], body["stop_sequences"], memberOf(body["options"], "stop")});
    for (const Field& text : stop.isString() ? std::vector{stop} : stop.items(limits::stops)) {
        if (text.string().size() > limits::stopBytes)
            text.refuse(fmt::format("is longer than {} bytes.", limits::stopBytes));
        request.stops.push_back(text.string());
    }
}

std::string readResponseFormat(const Field& format) {
    const std::string type = format ? format["type"].string() : "text";
    if (type == "json_schema") {
        format["json_schema"].object();
        return format["json_schema"]["schema"] ? readSchema(format["json_schema"]["schema"]) : "{}";
    }
    // llama.cpp takes a schema here too.
    if (type == "json_object")
        return format["schema"] ? readSchema(format["schema"]) : R"({"type": "object"})";
    if (type != "text")
        format["type"].refuse("must be text, json_object or json_schema.");
    return {};
}

void readThinking(const Field& body, Request& request) {
    ChatOptions& chat = request.chat;
    const Field given = body["chat_template_kwargs"];
    Json variables = given ? Json::parse(given.object()) : Json::object();
    for (const auto& [name, value] : variables.items())
        if (name.ends_with("_token") && value.is_string())
            throw ApiError::unsupported(given[name.c_str()].path(), "Its text would be read as control tokens.");
    const Field reasoning = body["reasoning"];
    const Field think = body["think"];
    const Field thinking = body["thinking"];
    const Field effort = firstGiven({think.isString() ? think : body["reasoning_effort"],
                                     reasoning.isString() ? reasoning : memberOf(reasoning, "effort")});
    if (const std::string level = effort.stringOr("auto"); level != "auto") {
        chat.thinking = level != "none" && level != "minimal" && level != "off";
        if (level != "on")
            variables.emplace("reasoning_effort", *chat.thinking ? level : "low");
    }
    chat.templateVariables = variables.dump();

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

void readChat(const Field& body, Request& request) {
    request.messages = readMessages(body["messages"]);
    request.chat.tools = readTools(body);
    request.chat.jsonSchema = readResponseFormat(body["response_format"]);
    readThinking(body, request);
    const Field top = body["top_logprobs"];
    const int alternatives = top ? top.integer(0, limits::alternatives) : 0;
    if (body["logprobs"].booleanOr(false))
        request.reply.alternatives = alternatives;
    else if (alternatives > 0)
        top.refuse("needs 'logprobs' to be true.");
}

void readCompletion(const Field& body, Request& request) {
    Field prompt = body["prompt"];
    // A batch of one is how some libraries send every prompt.
    if (const Json& list = prompt.json(); list.is_array() && !list.empty() && !list.front().is_number()) {
        if (list.size() > 1)
            throw ApiError::invalid("prompt", "is a batch. Send one prompt in each request.", "unsupported_parameter");
        prompt = prompt.items().front();
    }
    if (prompt.json().is_array())
        for (const Field& token : prompt.items())
            request.promptTokens.push_back(token.integer(0));
    else
        request.prompt = prompt.string();

    request.spellsControlTokens = !body["skip_special_tokens"].booleanOr(true);
    if (const Field suffix = body["suffix"]) {
        request.suffix = suffix.string();
        if (!request.promptTokens.empty())
            suffix.refuse("needs a prompt of text, and not of tokens.");
    }
    if (const Field logprobs = body["logprobs"]; logprobs && logprobs.json() != false)
        request.reply.alternatives = logprobs.integer(0, limits::alternatives);
}

} // namespace

Request parseRequest(Endpoint endpoint, std::string_view body) {
    // Text takes far longer for its size than a picture does.
    const auto checkText = [&](std::size_t pictureBytes) {
        if (body.size() > limits::textBytes + pictureBytes)
            throw ApiError(
                413, fmt::format("Beside any pictures, the body is over the limit of {} MiB.", limits::textBytes >> 20),
                "request_too_large");
    };
    checkText(body.find("image_url") == std::string_view::npos ? 0 : body.size());
    const Json json = parseJson(body);
    checkText(bytesOfPicturesIn(json));
    if (!json.is_object())
        throw ApiError(400, "The body must be a JSON object.", "invalid_json");
    const Field fields(json);
    refuseUnsupported(fields);
    refuseOtherEndpoints(fields, endpoint);

    Request request;
    request.endpoint = endpoint;
    request.model = fields["model"].stringOr("");
    request.stream = fields["stream"].booleanOr(false);
    request.streamsUsage = fields["stream_options"]["include_usage"].booleanOr(false);
    if (const Field longest = fields["truncate_prompt_tokens"]; longest && longest.integer(-1) > 0)
        request.longestPrompt = longest.integer(1);
    // Ollama's, which yield to the request's own fields.
    if (const Field options = fields["options"]; options.json().is_object()) {
        refuseUnsupported(options);
        readSampling(options, request);
    }
    readSampling(fields, request);
    readSamplers(fields, request);
    readEnds(fields, request);
    (endpoint == Endpoint::Chat ? readChat : readCompletion)(fields, request);
    return request;
}

} // namespace parlor::server
