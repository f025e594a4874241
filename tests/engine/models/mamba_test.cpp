#include "engine/model/families/families.h"
#include "tests/engine/models/model_copy.h"
#include "tests/engine/models/reference_run.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

using namespace parlor;
using namespace parlor::test;
using Json = nlohmann::json;

namespace {

namespace fs = std::filesystem;

std::string refusalOf(const fs::path& path) {
    return errorFrom([&] { ModelFile(path, ModelFile::Use::Tokens).info(); });
}

Json graniteLayers(std::size_t count, std::initializer_list<std::size_t> withAttention) {
    std::vector<std::string> types(count, "mamba");
    for (const std::size_t layer : withAttention)
        types[layer] = "attention";
    return {{"model_type", "granitemoehybrid"}, {"num_hidden_layers", count}, {"layer_types", types}};
}

/// How many layers have each thing, and the shape of a Mamba layer.
std::string summaryOf(const ModelSpec& spec) {
    std::map<std::string, int> counts;
    for (const LayerSpec& layer : spec.layers) {
        if (const auto* mamba = std::get_if<Mamba2Spec>(&layer.mixer))
            ++counts[fmt::format("Mamba {}x{}x{} in {}", mamba->heads, mamba->valueWidth, mamba->keyWidth,
                                 mamba->groups)];
        if (std::holds_alternative<AttentionSpec>(layer.mixer))
            ++counts[layer.rope ? "attention with RoPE" : "attention"];
        if (layer.denseUnits > 0)
            ++counts[fmt::format("dense {}", layer.denseUnits)];
        if (const auto& experts = layer.experts)
            ++counts[fmt::format("experts {}x{}+{}", experts->router.experts, experts->units, experts->sharedUnits)];
    }
    std::string summary;
    for (const auto& [thing, count] : counts)
        summary += fmt::format("{}{} {}", summary.empty() ? "" : ", ", count, thing);
    return summary;
}

} // namespace

/// What is particular to Granite 4 and Nemotron-H. families_test has their logits and mechanisms.
class MambaTest : public QObject {
    Q_OBJECT

private slots:
    void readsThePublishedSizes_data() {
        QTest::addColumn<std::string>("settings");
        QTest::addColumn<std::string>("summary");
        const auto add = [](const char* name, Json settings, const char* sizes, const std::string& summary) {
            settings.merge_patch(Json::parse(sizes));
            QTest::newRow(name) << settings.dump() << summary;
        };
        add("granite-4.0-h-350m", graniteLayers(32, {10, 13, 17, 27}),
            R"({"hidden_size": 768, "intermediate_size": 2048, "shared_intermediate_size": 2048, "vocab_size": 100352,
                "num_attention_heads": 12, "num_key_value_heads": 4, "num_local_experts": 0, "num_experts_per_tok": 0,
                "mamba_n_heads": 48, "mamba_d_head": 32, "mamba_d_state": 128, "mamba_n_groups": 1, "mamba_d_conv": 4,
                "position_embedding_type": "nope", "max_position_embeddings": 32768})",
            "28 Mamba 48x32x128 in 1, 4 attention, 32 dense 2048");
        add("granite-4.0-h-tiny", graniteLayers(40, {5, 15, 25, 35}),
            R"({"hidden_size": 1536, "intermediate_size": 512, "shared_intermediate_size": 1024, "vocab_size": 100352,
                "num_attention_heads": 12, "num_key_value_heads": 4, "num_local_experts": 64, "num_experts_per_tok": 6,
                "mamba_n_heads": 48, "mamba_d_head": 64, "mamba_d_state": 128, "mamba_n_groups": 1, "mamba_d_conv": 4,
                "position_embedding_type": "nope", "max_position_embeddings": 131072})",
            "36 Mamba 48x64x128 in 1, 4 attention, 40 experts 64x512+1024");

        const Json nemotron{{"model_type", "nemotron_h"}, {"vocab_size", 131072}, {"max_position_embeddings", 262144},
                            {"ssm_state_size", 128},      {"n_groups", 8},        {"conv_kernel", 4}};
        add("Nemotron-H-8B", nemotron,
            R"({"hybrid_override_pattern": "M-M-M-M*-M-M-M-M-M*-M-M-M-M-M*-M-M-M-M-M*-M-M-M-M-M-",
                "num_hidden_layers": 52, "hidden_size": 4096, "intermediate_size": 21504, "num_attention_heads": 32,
                "attention_head_dim": 128, "num_key_value_heads": 8, "mamba_num_heads": 128, "mamba_head_dim": 64})",
            "24 Mamba 128x64x128 in 8, 4 attention, 24 dense 21504");
        add("Nemotron-3-Nano-4B", nemotron,
            R"({"hybrid_override_pattern": "M-M-M-MM-M-M*-M-M*-M-M-M*-M-M-MM*-MMM-M-M-", "num_hidden_layers": 42,
                "hidden_size": 3136, "intermediate_size": 12544, "num_attention_heads": 40, "head_dim": 128,
                "num_key_value_heads": 8, "mamba_num_heads": 96, "mamba_head_dim": 80, "expand": 2})",
            "21 Mamba 96x80x128 in 8, 4 attention, 17 dense 12544");
        add("Nemotron-3-Nano-30B-A3B", nemotron,
            R"({"hybrid_override_pattern": "MEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEMEM*EMEMEMEME",
                "num_hidden_layers": 52, "hidden_size": 2688, "intermediate_size": 1856, "num_attention_heads": 32,
                "head_dim": 128, "num_key_value_heads": 2, "mamba_num_heads": 64, "mamba_head_dim": 64,
                "n_routed_experts": 128, "num_experts_per_tok": 6, "moe_intermediate_size": 1856, "n_group": 1,
                "moe_shared_expert_intermediate_size": 3712, "topk_group": 1, "rope_theta": 10000,
                "partial_rotary_factor": 1.0, "sliding_window": null, "time_step_min": 0.001})",
            "23 Mamba 64x64x128 in 8, 6 attention, 23 experts 128x1856+3712");
    }

    void readsThePublishedSizes() {
        QFETCH(std::string, settings);
        QFETCH(std::string, summary);
        const ModelCopy copy("nemotron_h");
        writeFile(copy.path() / "config.json", settings);
        QCOMPARE(summaryOf(readSpec(openCheckpoint(copy.path()))), summary);
    }

    void readsPythonsBareInfinityAndLeavesTextAlone() {
        const ModelCopy copy("nemotron_h");
        const fs::path config = copy.path() / "config.json";
        writeFile(config,
                  R"({"note": "\"Infinity\\", "time_step_limit": [0.0, Infinity],)" + readFile(config).substr(1));
        QCOMPARE(openCheckpoint(copy.path()).config.get<std::string>("note"), R"("Infinity\)");
        const ReferenceRun run = referenceRun("nemotron_h");
        VERIFY_CLOSE(logitsOf(copy.path(), run), run.logits);
    }

    void damagedSettingsAreRefusedWithTheirCause_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<std::string>("patch");
        QTest::addColumn<std::string>("cause");
        const auto add = [](const std::string& model, const std::string& patch, const std::string& cause) {
            QTest::addRow("%s: %s", model.c_str(), patch.c_str()) << model << patch << cause;
        };
        add("granite_hybrid", R"({"mamba_n_heads": 5})", R"("mamba_n_heads" is 5, which does not divide)");
        add("granite_hybrid", R"({"mamba_n_groups": 3})", R"("mamba_n_groups" is 3, which does not divide)");
        add("granite_hybrid", R"({"mamba_d_conv": 0})", R"("mamba_d_conv" is 0, which is impossible)");
        add("granite_hybrid", R"({"mamba_d_conv": 5})", "mamba.conv1d.weight has the shape");
        add("granite_hybrid", R"({"mamba_d_state": 8})", "mamba.in_proj.weight has the shape");
        add("granite_hybrid", R"({"mamba_d_state": 5000})", "numbers in a head");
        add("granite_hybrid", R"({"layer_types": ["mamba", "attention"]})", R"("layer_types" is)");
        add("granite_hybrid", R"({"layer_types": ["mamba", "mamba", "mamba"]})", "no tensor model.layers.1.mamba");
        add("granite_hybrid", R"({"hidden_act": "gelu_new"})", R"("hidden_act" is "gelu_new")");
        add("granite_hybrid", R"({"time_step_limit": [0.01, 100]})", R"("time_step_limit" is [0.01,100])");
        add("granite_hybrid_moe", R"({"num_local_experts": 0})", "no part of the granitemoehybrid architecture");
        for (const char* pattern : {"M-M*X", "M-M*", "-----", ""})
            add("nemotron_h", Json{{"hybrid_override_pattern", pattern}}.dump(), R"("hybrid_override_pattern" is)");
        add("nemotron_h", R"({"mlp_hidden_act": "gelu"})", R"("mlp_hidden_act" is "gelu")");
        add("nemotron_h", R"({"mamba_hidden_act": "relu"})", R"("mamba_hidden_act" is "relu")");
        add("nemotron_h", R"({"intermediate_size": 0})", R"("intermediate_size" is 0)");
        add("nemotron_h", R"({"mamba_head_dim": 60000000})", "numbers in a head");
        add("nemotron_h_moe", R"({"n_group": 2})", R"("n_group" is 2)");
        add("nemotron_h_q8", R"({"layers_block_type": ["mamba", "attention", "conv"]})", R"("layers_block_type" is)");
        add("nemotron_h_q8", R"({"moe_latent_size": null})", "up_proj.weight has the shape");
    }

    void damagedSettingsAreRefusedWithTheirCause() {
        QFETCH(std::string, model);
        QFETCH(std::string, patch);
        QFETCH(std::string, cause);
        const ModelCopy copy(model);
        copy.patchConfig(patch);
        VERIFY_CONTAINS(refusalOf(copy.path()), cause);
    }

    void aGgufFileNamesWhatItLacks() {
        for (const std::string model : {"granite_hybrid", "nemotron_h_moe"}) {
            for (const char* name : {"ssm.inner_size", "ssm.state_size", "ssm.group_count", "ssm.conv_kernel",
                                     "ssm.time_step_rank", "blk.0.ssm_in", "blk.0.ssm_norm", "blk.0.ssm_dt.bias"}) {
                const ModelCopy copy(model);
                const fs::path gguf = copy.path() / "model.gguf";
                std::string bytes = readFile(gguf);
                bytes.at(bytes.find(name) + std::string_view(name).size() - 1) = '#';
                writeFile(gguf, bytes);
                VERIFY_CONTAINS(refusalOf(gguf), name);
            }
        }
    }

    void readsNemotronsEpsilonUnderEitherKey() {
        Checkpoint checkpoint = openCheckpoint(tinyModel("nemotron_h") / "model.gguf");
        Json keys = checkpoint.config.json();
        QCOMPARE(keys.erase("nemotron_h.attention.layer_norm_epsilon"), 1);
        checkpoint.config = {keys, "The file"};
        VERIFY_CONTAINS(errorFrom([&] { readSpec(checkpoint); }), "epsilon");
        keys["nemotron_h.attention.layer_norm_rms_epsilon"] = 0.25;
        checkpoint.config = {keys, "The file"};
        QCOMPARE(readSpec(checkpoint).normEpsilon, 0.25F);
    }

    void bambaIsNotTakenForGranite() {
        const ModelCopy copy("granite_hybrid");
        const fs::path gguf = copy.path() / "model.gguf";
        std::string bytes = readFile(gguf);
        bytes.at(bytes.find("attention.scale")) = '#';
        writeFile(gguf, bytes);
        VERIFY_CONTAINS(refusalOf(gguf), "Bamba");
    }
};

QTEST_APPLESS_MAIN(MambaTest)
#include "mamba_test.moc"
