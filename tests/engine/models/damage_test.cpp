#include "engine/formats/checkpoint.h"
#include "tests/engine/models/conversation.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <spdlog/spdlog.h>

#include <cmath>
#include <fstream>

using namespace parlor;
using namespace parlor::test;

namespace {

namespace fs = std::filesystem;

const ReplyOptions greedy{.sampling = {.temperature = 0}, .maxTokens = 20, .ignoreEnd = true};
const std::vector<Token> prompt{5, 17, 23, 42, 8};

/// A file's time moves in ticks of some milliseconds, and a real model is older than that.
fs::path aged(const fs::path& file) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    return file;
}

void overwrite(const fs::path& file, std::size_t offset, std::string_view bytes) {
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(static_cast<std::streamoff>(offset))
        << bytes;
}

std::size_t offsetOf(const StoredTensor& tensor) {
    return static_cast<std::size_t>(tensor.bytes.data() - tensor.file->bytes().data());
}

Engine load(const fs::path& path, const LoadOptions& options = {.threads = 1}) {
    return Engine(ModelFile(path, ModelFile::Use::Tokens), options);
}

std::vector<Token> replyOf(Engine& engine, CacheType cache = CacheType::F16) {
    Session session(engine, {.context = 64, .cache = cache});
    session.startCompletion(prompt, greedy);
    return finishReply(session).tokens;
}

/// A NaN to write over a tensor's first number, or over the scale of its first block.
std::string_view nanOf(WeightType type) {
    if (type == WeightType::F32)
        return {"\0\0\xC0\x7F", 4};
    return type == WeightType::BF16 ? "\xC0\x7F" : "\x01\x7E";
}

} // namespace

/// Model files that are damaged or change under the engine, and weights that are not numbers.
class DamageTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { spdlog::set_level(spdlog::level::warn); }

    void aFileThatIsCutShortIsRefused() {
        for (const std::string& model : tinyModels()) {
            const ModelCopy copy(model);
            for (const fs::path& path : {copy.path() / "model.safetensors", copy.path() / "model.gguf"}) {
                if (!fs::exists(path))
                    continue;
                fs::resize_file(path, fs::file_size(path) - 100);
                VERIFY_CONTAINS(errorFrom([&] { load(path); }), path.string() + " is incomplete");
            }
        }
    }

    void aMissingTensorIsNamed_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<std::string>("file");
        QTest::addColumn<std::string>("tensor");
        const auto add = [](const std::string& model, const std::string& inFolder, const std::string& inGguf) {
            QTest::addRow("%s", model.c_str()) << model << std::string("model.safetensors") << inFolder;
            if (!inGguf.empty())
                QTest::addRow("%s.gguf", model.c_str()) << model << std::string("model.gguf") << inGguf;
        };
        add("ministral3", "1.self_attn.k_proj", "1.attn_k");
        add("mistral3", "lm_head", "1.attn_v");
        add("olmo3", "1.post_feedforward_layernorm", "1.post_ffw_norm");
        add("qwen3_next", "0.linear_attn.conv1d", "0.ssm_conv1d");
        add("qwen3_vl", "0.self_attn.q_norm", "0.attn_q_norm");
        add("qwen3_vl_moe", "1.mlp.gate", "1.ffn_up_exps");
        add("lfm2_moe", "2.conv.in_proj", "2.exp_probs_b");
        add("lfm3", "1.self_attn.gate_proj", "1.attn_gate");
        add("glm4_moe_lite", "1.mlp.gate.e_score_correction_bias", "1.attn_v_b");
        add("flint", "1.mlp.shared_expert.up_proj", "1.attn_sinks");
        add("muse_glimmer", "1.self_attn.gate_proj", "1.attn_gate");
        add("minicpm5", "1.mlp.down_proj", "1.ffn_down");
        add("minicpm5_moe", "1.self_attn.q_proj", "");
    }

    void aMissingTensorIsNamed() {
        QFETCH(std::string, model);
        QFETCH(std::string, file);
        QFETCH(std::string, tensor);
        const ModelCopy copy(model);
        const fs::path path = copy.path() / file;
        const std::string bytes = readFile(path);
        overwrite(
            path,
            std::min(bytes.find(tensor + ".weight"), bytes.find(tensor + (tensor.ends_with("bias") ? "" : ".bias"))),
            "x");
        VERIFY_CONTAINS(errorFrom([&] { load(path); }), "has no tensor");
        VERIFY_CONTAINS(errorFrom([&] { load(path); }), tensor.substr(tensor.rfind('.') + 1));
    }

    void aSettingThatCannotHoldIsNamed_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<std::string>("patch");
        QTest::addColumn<std::string>("cause");
        const auto add = [](const std::string& model, const std::string& patch, const std::string& cause) {
            QTest::addRow("%s: %s", model.c_str(), cause.c_str()) << model << patch << cause;
        };
        add("ministral3", R"({"rope_parameters": {"llama_4_scaling_beta": null}})", "llama_4_scaling_beta");
        add("ministral3", R"({"rope_parameters": {"original_max_position_embeddings": 0}})", "original_max_position");
        add("ministral3", R"({"sliding_window": 16})", "sliding_window");
        add("ministral3", R"({"is_causal": false})", "cannot chat");
        add("olmo3", R"({"layer_types": ["conv", "full_attention"]})", "layer_types");
        add("qwen3_next", R"({"linear_num_key_heads": 4})", "linear_num_key_heads");
        add("qwen3_next", R"({"linear_value_head_dim": 6})", "in_proj_qkvz.weight has the shape");
        add("qwen3_vl_moe", R"({"moe_intermediate_size": 12})", "gate_up_proj has the shape");
        add("lfm2_moe", R"({"num_experts_per_tok": 6})", "num_experts_per_tok");
        add("lfm2_moe", R"({"use_expert_bias": false})", "expert_bias, which is no part");
        add("lfm3", R"({"use_attention_gate": false})", "gate_proj.weight, which is no part");
        add("lfm3", R"({"layer_types": ["conv"]})", "layer_types");
        add("lfm3", R"({"head_dim": 13, "rope_parameters": {"sliding_attention": null}})", "RoPE needs an even number");
        add("lfm3", R"({"rope_parameters": null})", "rope_parameters");
        add("glm4_moe_lite", R"({"mlp_layer_types": ["dense"]})", "mlp_layer_types");
        add("flint", R"({"router_expert_bias": true})", "router_expert_bias");
        add("muse_glimmer", R"({"layer_rope_theta": [500]})", "layer_rope_theta");
        add("minicpm5_moe", R"({"use_gated_attention": false})", "use_gated_attention");
    }

    void aSettingThatCannotHoldIsNamed() {
        QFETCH(std::string, model);
        QFETCH(std::string, patch);
        QFETCH(std::string, cause);
        const ModelCopy copy(model);
        copy.patchConfig(patch);
        VERIFY_CONTAINS(errorFrom([&] { load(copy.path()); }), cause);
    }

    void aFileThatChangesInMidReplyIsReported_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<std::string>("file");
        QTest::addColumn<std::string>("change");
        for (const std::string change : {"cut short", "changed"}) {
            QTest::addRow("mapped, %s", change.c_str()) << std::string("llama") << std::string("model.gguf") << change;
            QTest::addRow("packed, %s", change.c_str())
                << std::string("qwen3_moe_q8") << std::string("model.gguf") << change;
            QTest::addRow("folder, %s", change.c_str())
                << std::string("qwen35_moe") << std::string("model.safetensors") << change;
        }
    }

    void aFileThatChangesInMidReplyIsReported() {
        SKIP_ON_WINDOWS("nobody can write to a file that is in use");
        QFETCH(std::string, model);
        QFETCH(std::string, file);
        QFETCH(std::string, change);
        const ModelCopy copy(model);
        const fs::path path = aged(copy.path() / file);
        Engine engine = load(path);
        Session session(engine);
        session.startCompletion(prompt, {.maxTokens = 20, .ignoreEnd = true, .speculate = false});
        QVERIFY(session.step().token);

        if (change == "cut short")
            fs::resize_file(path, 100);
        else
            overwrite(path, fs::file_size(path) / 2, "other weights");
        VERIFY_CONTAINS(errorFrom([&] { session.step(); }), path.string() + " was " + change);
        QVERIFY_THROWS_EXCEPTION(FileChanged, session.evaluate(prompt, Session::Logits::None));
        QCOMPARE(session.usedTokens(), static_cast<int>(prompt.size()));
    }

    void indicesThatChangeInUseAreNotFollowed() {
        SKIP_ON_WINDOWS("nobody can write to a file that is in use");
        const QTemporaryDir copy;
        const fs::path folder = copy.path().toStdString();
        fs::copy(referenceData("foreign/gptq_act_order"), folder);
        const fs::path path = aged(folder / "model.safetensors");
        Engine engine = load(folder, {.compute = Compute::Blas, .threads = 1});
        const Checkpoint checkpoint = openCheckpoint(folder);
        for (const auto& [name, tensor] : checkpoint.tensors)
            if (name.ends_with("g_idx"))
                overwrite(path, offsetOf(tensor), std::string(tensor.bytes.size(), '\xFF'));
        VERIFY_CONTAINS(errorFrom([&] { replyOf(engine); }), "was changed");
    }

    void aFileThatIsReplacedOrDeletedRunsOn() {
        SKIP_ON_WINDOWS("nobody can replace a file that is in use");
        const ModelCopy copy("llama");
        const fs::path path = copy.path() / "model.gguf";
        Engine engine = load(path);
        const std::vector<Token> before = replyOf(engine);
        writeFile(copy.path() / "new", "another model");
        fs::rename(copy.path() / "new", path);
        QCOMPARE(replyOf(engine), before);
        fs::remove(path);
        QCOMPARE(replyOf(engine), before);
    }

    void aFileThatIsCutWhileItLoadsIsReported() {
        SKIP_ON_WINDOWS("nobody can write to a file that is in use");
        const ModelCopy copy("qwen3_moe_q8");
        const fs::path path = copy.path() / "model.gguf";
        const LoadOptions options{.threads = 1, .onProgress = [&](double) { fs::resize_file(path, 0); }};
        VERIFY_CONTAINS(errorFrom([&] { load(path, options); }), "was cut short");
    }

    void aDraftModelsFileIsWatchedToo() {
        SKIP_ON_WINDOWS("nobody can write to a file that is in use");
        const ModelCopy copy("llama");
        const ModelFile draft(copy.path() / "model.gguf");
        Engine engine = load(tinyModel("llama"), {.threads = 1, .draft = &draft});
        fs::resize_file(draft.info().path, 0);
        VERIFY_CONTAINS(errorFrom([&] { replyOf(engine); }), draft.info().path.string() + " was cut short");
    }

    /// As on a disk that has been unplugged, a page cannot be read although the file's size and time are the same.
    void aPageThatCannotBeReadIsReported() {
        SKIP_ON_WINDOWS("nobody can write to a file that is in use");
        const ModelCopy copy("llama");
        const fs::path path = copy.path() / "model.gguf";
        const auto time = fs::last_write_time(path);
        const MappedFile file(path);
        const MappedFile other(tinyModel("llama") / "model.gguf");
        fs::resize_file(path, 0);
        QCOMPARE(file.text().front(), '\0');
        fs::resize_file(path, file.bytes().size());
        fs::last_write_time(path, time);
        VERIFY_CONTAINS(errorFrom([&] { file.checkUnchanged(); }), "Check that its disk is connected");
        QVERIFY(other.text().starts_with("GGUF"));
        other.checkUnchanged();
    }

    void oneNanInAnyTensorIsReported_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<std::string>("file");
        // Between them, these have every mechanism.
        for (const char* model : {"gemma2", "gemma4", "gemma4_moe", "gpt_oss", "deepseek_v3", "qwen35_moe", "lfm2",
                                  "qwen3_next", "qwen3_vl_moe", "lfm3", "muse_glimmer"})
            QTest::newRow(model) << std::string(model) << std::string("model.safetensors");
        for (const char* model : {"granite_hybrid_moe", "nemotron_h", "nemotron_h_moe"})
            QTest::newRow(model) << std::string(model) << std::string("model.safetensors");
        QTest::newRow("packed") << std::string("qwen35_q8") << std::string("model.gguf");
    }

    /// The NaN may also go unused, as in an expert that no token visits. It must never make another reply.
    void oneNanInAnyTensorIsReported() {
        QFETCH(std::string, model);
        QFETCH(std::string, file);
        const ModelCopy copy(model);
        const fs::path path = copy.path() / file;
        const Checkpoint intact = openCheckpoint(tinyModel(model) / file);
        for (const auto& setup : {std::pair{Compute::Blas, CacheType::F32}, {Compute::Auto, CacheType::Q8_0}}) {
            const auto reply = [&] {
                Engine engine = load(path, {.compute = setup.first, .threads = 1});
                return replyOf(engine, setup.second);
            };
            const std::vector<Token> expected = reply();
            std::size_t reported = 0;
            for (const auto& [name, tensor] : intact.tensors) {
                const auto offset = offsetOf(tensor);
                const std::string_view nan = nanOf(tensor.type.value_or(WeightType::F32));
                overwrite(path, offset, nan);
                std::vector<Token> tokens;
                const std::string error = errorFrom([&] { tokens = reply(); });
                QVERIFY2(error.empty() ? tokens == expected : error.find("not a number") != std::string::npos,
                         fmt::format("{} {}", name, error).c_str());
                reported += error.empty() ? 0 : 1;
                overwrite(path, offset, tensor.file->text().substr(offset, nan.size()));
            }
            QCOMPARE_GT(reported, intact.tensors.size() / 2);
        }
    }

    void nanIsReportedOnEveryPath() {
        const auto spoil = [](const ModelCopy& copy) {
            copy.editTensors("layers.0.mlp.down_proj", [](std::span<float> weights) { weights[0] = NAN; });
        };
        Conversation talk("llama", 256, 16, spoil);
        talk.messages = {{"user", "hello"}};
        for (const Sampling sampling : {Sampling{.temperature = 0}, {.temperature = 1, .topK = 0}, {.topK = 5}}) {
            talk.options.sampling = sampling;
            VERIFY_CONTAINS(errorFrom([&] { talk.reply(); }), "not a number");
        }
        talk.chat.jsonSchema = R"({"const": 1})";
        VERIFY_CONTAINS(errorFrom([&] { talk.reply(); }), "not a number");
        VERIFY_CONTAINS(errorFrom([&] { logitsOf(talk.session, prompt); }), "not a number");

        Engine drafted = load(tinyModel("llama"), {.threads = 1, .draft = &talk.engine.file()});
        VERIFY_CONTAINS(errorFrom([&] { replyOf(drafted); }), "The draft model " + talk.copy.path().string());
    }
};

QTEST_APPLESS_MAIN(DamageTest)
#include "damage_test.moc"
