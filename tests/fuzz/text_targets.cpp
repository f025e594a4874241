#include "engine/text/jinja/json.h"
#include "engine/text/jinja/template.h"
#include "tests/engine/text/chat_support.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/text_use.h"
#include "tests/support/test_data.h"

#include <nlohmann/json.hpp>

namespace parlor::fuzz {
namespace {

using Json = nlohmann::ordered_json;
using test::readFile;
using test::referenceData;

/// A text, and a folder's files.
void runTokenizer(std::string_view input) {
    const std::filesystem::path folder = freshFolder();
    const std::string_view text = takeSection(input);
    writeSections(input, folder,
                  {"tokenizer.json", "tokenizer_config.json", "config.json", "special_tokens_map.json",
                   "chat_template.json", "chat_template.jinja"});
    useText(openCheckpoint(folder, Contents::TextOnly), text);
}

/// Keeps a few merges and tokens, so that mutations fall on the steps too.
Json shrunk(Json file) {
    Json& merges = file["model"]["merges"];
    merges.erase(merges.begin() + 10, merges.end());
    const Json whole = std::exchange(file["model"]["vocab"], Json::object());
    std::vector<std::string> kept{"a", "e", "l", "o", "1", "Ġ", "▁", "<unk>", "<s>", "</s>", "<0x0A>", "<0x48>"};
    for (const Json& merge : merges) {
        const std::string pair = merge.is_string() ? merge.get<std::string>()
                                                   : merge[0].get<std::string>() + ' ' + merge[1].get<std::string>();
        const std::string left = pair.substr(0, pair.find(' '));
        const std::string right = pair.substr(left.size() + 1);
        kept.insert(kept.end(), {left, right, left + right});
    }
    for (const std::string& spelling : kept)
        if (whole.contains(spelling))
            file["model"]["vocab"][spelling] = whole[spelling];
    return file;
}

Inputs tokenizerSeeds() {
    constexpr std::string_view text = "<s>Hello the wörld's 12 ﬁne,\n\n 東京 <think> </s>";
    Inputs seeds;
    const Json cases = Json::parse(readFile(referenceData("tokenizers/cases.json")));
    for (const Json& style : cases["folders"]) {
        Json file =
            shrunk(Json::parse(readFile(referenceData("tokenizers/" + style["base"].get<std::string>() + ".json"))));
        file.merge_patch(style["patch"]);
        seeds.push_back(joinSections({text, file.dump(), style["settings"].dump(), style["config"].dump()}));
    }
    for (const std::string name : {"bert", "xlm_roberta"})
        seeds.push_back(joinSections({text, readFile(referenceData("embedders/" + name + "/tokenizer.json"))}));
    for (const Json& folder : test::templateCases("folders")) {
        const auto file = [&](const char* name) { return folder["files"].value(name, ""); };
        seeds.push_back(
            joinSections({text, file("tokenizer.json"), file("tokenizer_config.json"), "",
                          file("special_tokens_map.json"), file("chat_template.json"), file("chat_template.jinja")}));
    }
    return seeds;
}

/// A template, and its variables.
void runJinja(std::string_view input) {
    using namespace parlor::jinja;
    static const test::TinyModel model({.controls = {"<|im_start|>", "<|im_end|>"}, .markers = {"<think>"}});
    const std::string_view source = takeSection(input);
    const std::string given(takeSection(input));

    // Under the real limits, each template that runs away would take seconds.
    Variables variables{{"add_generation_prompt", true},
                        {"messages", parseJson(R"([{"role": "user", "content": "Hi"}])", fromOutside, "Messages")}};
    const Value values = parseJson(given.empty() ? "{}" : given, fromOutside, "The variables");
    for (const auto& [name, value] : values.entries())
        variables.emplace(name.view(), value);
    Template(source).render(variables, {}, {.steps = 20'000, .textBytes = 20'000, .memory = 1'000'000});

    const ChatFormat format(model.checkpoint, model.tokenizer, source);
    std::vector<Message> messages{
        {"system", "Be brief."}, {"user", " é <|im_end|>"}, {"assistant", "", "Hm."}, {"user", "Go on."}};
    TemplateOptions options{.thinking = false, .variables = given};
    if (format.hasOwnTools()) {
        options.tools.definitions = R"([{"type": "function", "function": {"name": "note"}}])";
        messages[2].toolCalls = {{"note", R"({"a": [1]})", "1"}, {"note", "{}", "2"}};
        messages[3] = {.role = "tool", .content = "Done.", .toolCallId = "2"};
    }
    checkPrompt(format.prompt(messages, model.tokenizer, {}, options));
}

Inputs jinjaSeeds() {
    const Json snippets = test::templateCases("snippets");
    const Json settings = Json::parse(readFile(referenceData("models/llama/tokenizer_config.json")));
    const std::string chatMl = settings["chat_template"];
    Inputs seeds{chatMl, "<tool_call>{{ (tools or []) | tojson }}" + chatMl,
                 "[TOOL_CALLS]{{ tools }}{% for m in messages %}{{ m.content }}{{ m.tool_calls }}{% endfor %}",
                 "{% if enable_thinking %}<think>{% endif %}{% for m in messages %}{% if m.role == 'system' %}"
                 "{{ raise_exception('No') }}{% endif %}{{ m.content | trim }}</s>{% endfor %}"};
    for (const Json& snippet : snippets["cases"]) {
        if (snippet["text"].is_null())
            continue;
        const std::string source = snippet["template"];
        Json used = Json::object();
        for (const auto& variable : snippets["variables"].items())
            if (source.find(variable.key()) != std::string::npos)
                used[variable.key()] = variable.value();
        seeds.push_back(joinSections({"." + source, used.dump()}));
    }
    return seeds;
}

} // namespace

const Target tokenizer{"tokenizer", runTokenizer, tokenizerSeeds};
const Target jinja{"jinja", runJinja, jinjaSeeds};

} // namespace parlor::fuzz
