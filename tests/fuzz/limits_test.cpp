#include "engine/session/engine.h"
#include "tests/engine/text/chat_support.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_data.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include <QScopeGuard>
#include <QTest>

#include <map>

using namespace parlor;
using namespace parlor::test;
using fuzz::joinSections;

namespace {

using Parse = void (*)(std::string_view input);
using MakeInput = std::function<std::string()>;

std::string repeated(std::string_view text, std::size_t times) {
    std::string whole;
    whole.reserve(text.size() * times);
    while (times-- > 0)
        whole += text;
    return whole;
}

/// A list whose items have their number in place of the item's "%".
std::string numbered(std::string_view item, std::size_t count) {
    const std::size_t at = item.find('%');
    std::string list;
    for (std::size_t number = 0; number < count; ++number)
        list.append(number > 0 ? "," : "")
            .append(item.substr(0, at))
            .append(std::to_string(number))
            .append(item.substr(at + 1));
    return list;
}

template <typename... Numbers>
std::string bytesOf(Numbers... numbers) {
    return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

std::string ggufStart(std::uint64_t tensors, std::uint64_t keys) {
    return "GGUF" + bytesOf(3U, tensors, keys);
}

std::string ggufText(const std::string& text) {
    return bytesOf(std::uint64_t{text.size()}) + text;
}

/// Of F32.
std::string ggufTensor(const std::string& name, const std::vector<std::uint64_t>& shape, std::uint64_t offset = 0) {
    std::string entry = ggufText(name) + bytesOf(static_cast<std::uint32_t>(shape.size()));
    for (const std::uint64_t length : shape)
        entry += bytesOf(length);
    return entry + bytesOf(0U, offset);
}

std::string ggufLlamaStart(std::uint64_t tensors, std::map<std::string, std::uint32_t> counts) {
    counts.insert({{"vocab_size", 1}, {"context_length", 1}, {"attention.head_count", 1}});
    std::string file = ggufStart(tensors, counts.size() + 2) + ggufText("general.architecture") + bytesOf(8U) +
                       ggufText("llama") + ggufText("llama.attention.layer_norm_rms_epsilon") + bytesOf(6U, 1e-5F);
    for (const auto& [key, count] : counts)
        file += ggufText("llama." + key) + bytesOf(4U, count);
    return file;
}

/// Layers that each have the most experts, of one unit each and with a bias.
std::string ggufOfExperts(std::uint32_t layers, std::uint32_t width) {
    constexpr std::uint32_t experts = 4096;
    constexpr std::uint32_t headWidth = 16;
    const std::map<std::string, std::vector<std::uint64_t>> shapes{{"attn_norm", {width}},
                                                                   {"attn_q", {width, headWidth}},
                                                                   {"attn_k", {width, headWidth}},
                                                                   {"attn_v", {width, headWidth}},
                                                                   {"attn_output", {headWidth, width}},
                                                                   {"ffn_norm", {width}},
                                                                   {"ffn_gate_inp", {width, experts}},
                                                                   {"ffn_gate_exps", {width, 1, experts}},
                                                                   {"ffn_up_exps", {width, 1, experts}},
                                                                   {"ffn_down_exps", {1, width, experts}},
                                                                   {"ffn_down_exps.bias", {width, experts}}};
    std::string file = ggufLlamaStart(layers * shapes.size(), {{"block_count", layers},
                                                               {"embedding_length", width},
                                                               {"attention.key_length", headWidth},
                                                               {"feed_forward_length", 1},
                                                               {"expert_count", experts},
                                                               {"expert_used_count", 1}});
    std::uint64_t offset = 0;
    for (std::uint32_t layer = 0; layer < layers; ++layer)
        for (const auto& [name, shape] : shapes) {
            file += ggufTensor(fmt::format("blk.{}.{}", layer, name), shape, offset);
            offset += sizeof(float) * width * experts;
        }
    return file;
}

/// The input, and then 20 GB of zeros that take no room on the disk.
void openVastGguf(std::string_view input) {
    const auto file = fuzz::freshFolder() / "model.gguf";
    writeFile(file, input);
    std::filesystem::resize_file(file, 20'000'000'000);
    const ModelFile model(file);
}

std::string configWith(const std::string& model, const std::string& members) {
    const std::string text = readFile(referenceData("models/" + model + "/config.json"));
    return joinSections({model, text.substr(0, text.rfind('}')) + "," + members + "}"});
}

std::string tokenizerWith(const std::string& members, const std::string& vocabulary = R"("a":0)") {
    return joinSections({repeated("a", 60), R"({"model":{"vocab":{)" + vocabulary + "}}," + members + "}"});
}

std::string steps(const std::string& stage, const std::string& step, std::size_t count) {
    return tokenizerWith(fmt::format(R"("{}":{{"type":"Sequence","normalizers":[{}{}]}})", stage,
                                     repeated(step + ",", count - 1), step));
}

/// The fuzzer's own target has lower limits.
void renderTemplate(std::string_view source) {
    TinyModel({.chatTemplate = std::string(source)}).prompt({{"user", "Hi"}});
}

std::string chatWith(const std::string& attachment) {
    return R"([{"role":"user","content":"","attachments":[)" + attachment + "]}]";
}

/// Counts the memory that has been asked for, touched or not, and not mapped files.
auto capMemory() {
    rlimit usual{};
    getrlimit(RLIMIT_DATA, &usual);
#ifndef PARLOR_SANITIZED // A sanitizer asks for terabytes.
    const rlimit cap{1'000'000'000, usual.rlim_max};
    setrlimit(RLIMIT_DATA, &cap);
#endif
    return qScopeGuard([usual] { setrlimit(RLIMIT_DATA, &usual); });
}

void add(const char* name, Parse run, const std::string& reason, const MakeInput& makeInput) {
    QTest::newRow(name) << run << makeInput << reason;
}

void addGguf() {
    const Parse run = openVastGguf;
    add("GGUF: many tensors", run, "more than 300000 tensors", [] { return ggufStart(1ULL << 40, 0); });
    add("GGUF: many keys", run, "more than 100000 keys", [] { return ggufStart(0, 4'000'000); });
    add("GGUF: a long string", run, "bytes of header",
        [] { return ggufStart(0, 1) + ggufText("a") + bytesOf(8U, 1ULL << 33); });
    add("GGUF: a long name", run, "bytes in a name", [] { return ggufStart(0, 1) + bytesOf(50'000'000ULL); });
    add("GGUF: many long lists", run, "items in lists", [] {
        std::string file = ggufStart(0, 20);
        for (char key = 'a'; key < 'u'; ++key)
            file += ggufText({key}) + bytesOf(9U, 0U, 3'000'000ULL) + std::string(3'000'000, 1);
        return file;
    });
    add("GGUF: many parts", run, "2048 parts",
        [] { return ggufStart(0, 1) + ggufText("split.count") + bytesOf(4U, 60'000U); });
    add("GGUF: many added tokens", fuzz::gguf.run, "100000 added tokens", [] {
        constexpr std::uint64_t count = 3'000'000;
        std::string file = ggufStart(0, 2) + ggufText("tokenizer.ggml.model") + bytesOf(8U) + ggufText("llama") +
                           ggufText("tokenizer.ggml.tokens") + bytesOf(9U, 8U, count);
        for (std::uint64_t number = 0; number < count; ++number)
            file += ggufText(fmt::format("<|{}|>", number + 10));
        return file;
    });
    add("GGUF: many RoPE factors", run, "4000000000 RoPE factors", [] {
        return ggufLlamaStart(1, {{"embedding_length", 64}, {"block_count", 1}}) +
               ggufTensor("rope_freqs.weight", {4'000'000'000});
    });
    add("GGUF: many matrices", run, "300000 matrices", [] { return ggufOfExperts(1000, 16); });
    add("GGUF: a long bias", run, "numbers in one norm or bias", [] { return ggufOfExperts(1, 65'536); });
    add("GGUF: many biases", run, "numbers in its norms and biases", [] { return ggufOfExperts(50, 2048); });
    add("GGUF: the most tensors, overlapping", run, "overlap", [] {
        std::string file = ggufStart(300'000, 0);
        for (int number = 0; number < 300'000; ++number)
            file += ggufTensor("blk.0.tensor." + std::to_string(number), {1000});
        return file;
    });
}

void addFolders() {
    const Parse weights = fuzz::safetensors.run;
    const auto header = [](const std::string& members) { return joinSections({"llama", "{" + members + "}"}); };
    add("safetensors: a long header", weights, "bytes of header", [=] { return header(repeated(" ", 70'000'000)); });
    add("safetensors: many values", weights, "1000000 values",
        [=] { return header(R"("a":[)" + repeated("[],", 1'000'000)); });
    add("safetensors: the most values", weights, "has no tensor",
        [=] { return header(numbered(R"("model.%":{"dtype":"F32","shape":[0],"data_offsets":[0,0]})", 140'000)); });
    add("safetensors: a shape that overflows", weights, "impossible shape",
        [=] { return header(R"("a":{"dtype":"U8","shape":[4294967296,4294967296],"data_offsets":[0,0]})"); });
    add("safetensors: overlapping", weights, "overlap",
        [=] { return header(numbered(R"("%":{"dtype":"F32","shape":[100000],"data_offsets":[0,400000]})", 100)); });
    add("safetensors: many parts", weights, "2048 parts", [] {
        std::string members = R"("a":"a")";
        for (int number = 0; number < 200'000; ++number)
            members += fmt::format(R"(,"{0}":"{0}")", number);
        return joinSections({"llama", "{}", R"({"weight_map":{)" + members + "}}"});
    });

    const Parse config = fuzz::config.run;
    add("config: deep", config, "64 levels",
        [] { return configWith("llama", R"("hidden_act":)" + repeated("[", 900'000)); });
    add("config: empty lines", config, "from one string to the next",
        [] { return configWith("llama", repeated("\n", 60'000'000)); });
    add("config: the most values", config, "not valid JSON",
        [] { return configWith("llama", numbered(R"("%":0)", 999'000) + ","); });
    add("config: many layers", config, "num_hidden_layers",
        [] { return configWith("llama", R"("num_hidden_layers":1000000)"); });
    add("config: wide rotations", config, "limit of 4096",
        [] { return configWith("deepseek_v2", R"("num_hidden_layers":1000,"qk_rope_head_dim":60000000)"); });
    const auto addSettings = [](const char* name, const char* reason, const char* model, const std::string& members) {
        add(name, fuzz::config.run, reason, [=] { return configWith(model, members); });
    };
    addSettings("config: many wide heads", "all the heads", "llama",
                R"("num_attention_heads":1024,"num_key_value_heads":1,"head_dim":4096)");
    addSettings("config: a wide latent", "4096 numbers in a head", "deepseek_v2", R"("kv_lora_rank":60000000)");
    add("config: wide recurrent heads", config, "4096 numbers in a head", [] {
        auto settings = nlohmann::json::parse(readFile(referenceData("models/qwen35/config.json")));
        settings["text_config"]["linear_value_head_dim"] = 5000;
        return joinSections({"qwen35", settings.dump()});
    });
    addSettings("config: many shared experts", "experts of one token", "deepseek_v2", R"("n_shared_experts":1000000)");
    addSettings("config: many schemes", "64 quantisation schemes", "llama",
                R"("quantization_config":{"quant_method":"compressed-tensors","config_groups":{)" +
                    numbered(R"("%":{})", 100) + "}}");
    add("config: a long list", config, "4096 items", [] {
        return configWith("gemma2", R"("num_hidden_layers":1000,"layer_types":[)" +
                                        repeated(R"("full_attention",)", 900'000) + R"(""])");
    });
}

void addTokenizers() {
    const Parse run = fuzz::tokenizer.run;
    add("tokenizer: large", run, "64000000 bytes", [] { return tokenizerWith(repeated(" ", 64'000'000)); });
    add("tokenizer: the most tokens, cut short", run, "not valid JSON",
        [] { return tokenizerWith("", numbered(R"("token %":1)", 3'400'000)); });
    add("tokenizer: a long token", run, "bytes in a token",
        [] { return tokenizerWith(R"("a":0)", '"' + repeated("a", 1'000'000) + R"(":0)"); });
    add("tokenizer: a vast id", run, "has the id 18446744073709551615",
        [] { return tokenizerWith(R"("a":0)", R"("a":18446744073709551615)"); });
    add("tokenizer: many added tokens", run, "100000 added tokens",
        [] { return tokenizerWith(R"("added_tokens":[)" + numbered(R"({"id":%,"content":"a"})", 500'000) + "]"); });
    add("tokenizer: a large added token", run, "in an added token",
        [] { return tokenizerWith(R"("added_tokens":[{)" + numbered(R"("%":0)", 1000) + "}]"); });
    add("tokenizer: many objects", run, "beside its tokens",
        [] { return tokenizerWith(R"("a":[)" + repeated("{},", 1'000'000) + "0]"); });
    add("tokenizer: many steps", run, "32 steps", [] { return steps("pre_tokenizer", R"({"type":"Digits"})", 4000); });
    add("tokenizer: growing text", run, "16 times as long",
        [] { return steps("normalizer", R"({"type":"Replace","pattern":{"String":"a"},"content":"aaaaaaaa"})", 30); });
    add("tokenizer: growing pieces", run, "16 times as long",
        [] { return steps("pre_tokenizer", R"({"type":"ByteLevel"})", 32); });
    add("tokenizer: backtracking", run, "cannot split",
        [] { return steps("pre_tokenizer", R"({"type":"Split","pattern":{"Regex":"(a|aa)+\\d"}})", 1); });
}

void addTemplates() {
    const Parse run = renderTemplate;
    const auto inLoops = [](const std::string& body) {
        return "{% set r = range(99999) %}{% for a in r %}{% for b in r %}" + body + "{% endfor %}{% endfor %}";
    };
    add("template: large", run, "2000000 bytes", [] { return repeated("{{1}}", 10'000'000); });
    add("template: the largest, cut short", run, "syntax error", [] { return "{{[" + repeated("1,", 999'000) + "}}"; });
    add("template: a long name", run, "bytes in a name", [=] { return inLoops("{{" + repeated("a", 900'000) + "}}"); });
    add("template: endless", run, "runs too long",
        [=] { return "enable_thinking" + inLoops("{{ [a, b] | sort | tojson }}"); });
    add("template: a long character", run, "runs too long", [=] {
        return "{% set c = 'a" + repeated("\x80", 900'000) + "' %}" + inLoops("{% set d = c.strip() is none %}");
    });
    add("template: a long prompt", run, "far longer",
        [] { return std::string("{{ messages[0].content ~ 'abcd' * 3000000 }}"); });
}

void addSchemas() {
    const Parse run = fuzz::schema.run;
    add("schema: deep", run, "100 levels",
        [] { return R"({"const":)" + repeated("[", 100'000) + repeated("]", 100'000) + "}"; });
    add("schema: wide", run, "1000 members", [] { return "{" + numbered(R"("%":0)", 150'000) + "}"; });
    add("schema: long lists to compare", run, "too large", [] {
        const std::string list = R"({"enum":[)" + numbered("%", 90'000) + "]}";
        return R"({"allOf":[)" + list + "," + list + "]}";
    });
    add("schema: many branches to compare", run, "too large", [] {
        return R"({"type":"object","required":[)" + numbered(R"("%")", 9000) + R"(,"k"],"oneOf":[)" +
               numbered(R"({"properties":{"k":{"const":%}}})", 128) + "]}";
    });
    add("schema: many slow patterns", run, "too large",
        [] { return R"({"pattern":"^(a?){15000}$","anyOf":[)" + numbered(R"({"enum":["aaa%"]})", 10'000) + "]}"; });
    add("schema: many products of branches", run, "too large",
        [] { return R"({"allOf":[)" + numbered(R"({"anyOf":[{},{"title":%}]})", 100) + "]}"; });
    add("tools: deep", fuzz::reply.run, "100 levels",
        [] { return joinSections({"[ARGS]", "", repeated("[", 100'000)}); });
}

void addCachesAndChats() {
    add("cache: many snapshots", fuzz::cache.run, "not restored", [] {
        return joinSections({"qwen35", "500005, 4, 600000, 600000, 0, 500000, " + numbered("%", 500'000) + ", 0"});
    });
    add("cache: many blocks", fuzz::cache.run, "not restored",
        [] { return joinSections({"qwen35", "0, 39000000, " + repeated("0,", 5'000'000)}); });

    const Parse run = fuzz::chat.run;
    add("chat: large", run, "128000000 bytes", [] { return repeated("[1234567],", 13'000'000); });
    add("chat: many values", run, "2000000 values", [] { return "[" + repeated("[0],", 30'000'000); });
    add("chat: the largest, with a bad end", run, "Message 100000 has the role", [] {
        return "[" + repeated(R"({"role":"user","content":")" + repeated("a", 1240) + R"("},)", 99'999) + "{}]";
    });
    add("chat: many messages", run, "100000 messages",
        [] { return "[" + repeated(R"({"role":"user","content":""},)", 600'000) + "{}]"; });
    add("chat: many pages", run, "attached pages",
        [] { return chatWith(R"({"details":{"pageCount":1},"content":")" + repeated(R"(\f)", 10'000'000) + R"("})"); });
    add("chat: a long choice of pages", run, "choice of pages",
        [] { return chatWith(R"({"content":"","details":{"pages":")" + repeated(" ", 1'000'000) + R"("}})"); });
}

} // namespace

Q_DECLARE_METATYPE(Parse)
Q_DECLARE_METATYPE(MakeInput)

class LimitsTest : public QObject {
    Q_OBJECT

private slots:
    void refusesWithinAGigabyte_data() {
        QTest::addColumn<Parse>("run");
        QTest::addColumn<MakeInput>("makeInput");
        QTest::addColumn<std::string>("reason");
        addGguf();
        addFolders();
        addTokenizers();
        addTemplates();
        addSchemas();
        addCachesAndChats();
    }
    void refusesWithinAGigabyte() {
        QFETCH(Parse, run);
        QFETCH(MakeInput, makeInput);
        QFETCH(std::string, reason);
        const std::string input = makeInput();
        const auto cap = capMemory();
        std::string error;
        QBENCHMARK_ONCE {
            error = errorFrom([&] { run(input); });
        }
        QVERIFY2(error.find(reason) != std::string::npos, error.c_str());
    }
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "limits_test.moc"
