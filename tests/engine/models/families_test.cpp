#include "engine/cpu/cpu_device.h"
#include "engine/model/families/families.h"
#include "tests/engine/models/model_copy.h"
#include "tests/engine/models/rig.h"
#include "tests/support/seeds.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <nlohmann/json.hpp>

#include <random>

using namespace parlor;
using namespace parlor::test;

namespace {

namespace fs = std::filesystem;

using SwitchOff = std::function<void(ModelSpec&)>;

/// A mechanism that is switched off must miss by far more than the tolerance.
constexpr double clearMiss = 10 * exactTolerance;

void addEachModelAndFormat(std::string_view suffix = "") {
    QTest::addColumn<std::string>("model");
    QTest::addColumn<fs::path>("path");
    for (const std::string& model : tinyModels()) {
        if (!model.ends_with(suffix))
            continue;
        QTest::addRow("%s", model.c_str()) << model << tinyModel(model);
        if (const fs::path gguf = tinyModel(model) / "model.gguf"; fs::exists(gguf))
            QTest::addRow("%s.gguf", model.c_str()) << model << gguf;
    }
}

void addPatchColumns() {
    QTest::addColumn<std::string>("model");
    QTest::addColumn<std::string>("patch");
}

void addPatch(const char* name, const std::string& model, const std::string& patch) {
    QTest::addRow("%s: %s", model.c_str(), name) << model << patch;
}

double errorOf(const fs::path& path, const std::string& model) {
    const ReferenceRun run = referenceRun(model);
    return largestError(logitsOf(path, run), run.logits);
}

/// Reads only what the session does not hold already.
void readPrompt(Session& session, std::span<const Token> prompt) {
    session.startCompletion(prompt, {.maxTokens = 0});
    while (!session.step().stop) {
    }
}

bool hasExperts(const std::string& model) {
    return readFile(tinyModel(model) / "config.json").find("experts") != std::string::npos;
}

std::map<Compute, const Kernels*> tunedComputes() {
    std::map<Compute, const Kernels*> computes{{Compute::Avx2, avx2Kernels()},
                                               {Compute::AvxVnni, avxVnniKernels()},
                                               {Compute::Avx512, avx512Kernels()},
                                               {Compute::Neon, neonKernels()}};
    std::erase_if(computes, [](const auto& entry) { return entry.second == nullptr; });
    return computes;
}

/// With every matrix left in its file, as a model larger than memory is.
std::vector<Row> mappedLogits(const fs::path& path, const ReferenceRun& run, const Kernels& kernels = blasKernels(),
                              const SwitchOff& switchOff = nullptr) {
    CpuDevice device(kernels, 1);
    return Rig(path, {&device}, {.leaveMapped = true, .changeSpec = switchOff}).logitsOf(run);
}

struct Errors {
    double median;
    double worst;
};

Errors errorsOf(const std::string& model, const fs::path& path, const ReferenceRun& run, const Setup& setup,
                const std::vector<Row>& exact) {
    const std::vector<double> errors = rowErrors(logitsOf(path, run, setup), exact);
    return {errors[errors.size() / 2],
            hasExperts(model) ? largestError(logitsWithExactRouting(path, run, setup), exact) : errors.back()};
}

} // namespace

class FamiliesTest : public QObject {
    Q_OBJECT

private slots:
    void exactModeMatchesTransformers_data() { addEachModelAndFormat(); }

    void exactModeMatchesTransformers() {
        QFETCH(std::string, model);
        QFETCH(fs::path, path);
        double worst = 0;
        for (const ReferenceRun& run : referenceRuns(model)) {
            for (const int batch : {1, 7, 64, 512}) {
                const Setup setup{.batch = batch, .threads = batch == 64 ? 3 : 1};
                const double error = largestError(logitsOf(path, run, setup), run.logits);
                QVERIFY2(error < exactTolerance,
                         qPrintable(QString::asprintf("%s, batch %d: %.1e", run.name.c_str(), batch, error)));
                worst = std::max(worst, error);
            }
        }
        qInfo("%.1e", worst);
    }

    void anySplitIntoBatchesMatchesTransformers_data() {
        QTest::addColumn<unsigned>("seed");
        QTest::addColumn<std::string>("model");
        for (const std::string& model : tinyModels())
            addSeededRows(2, model, [&](QTestData& row) { row << model; });
    }

    void anySplitIntoBatchesMatchesTransformers() {
        QFETCH(unsigned, seed);
        QFETCH(std::string, model);
        std::seed_seq ofModel{seed, static_cast<unsigned>(qChecksum(QByteArrayView(model)))};
        std::mt19937 random(ofModel);
        Engine engine(ModelFile(tinyModel(model), ModelFile::Use::Tokens), {.compute = Compute::Blas, .threads = 1});
        const std::size_t longestShort = readSpec(openCheckpoint(tinyModel(model))).longestShortSequence();
        for (const ReferenceRun& run : referenceRuns(model)) {
            const int batch = static_cast<int>(1 + random() % 100);
            Session session(engine,
                            {.context = run.context, .batch = batch, .cache = CacheType::F32, .sinks = run.sinks});
            std::vector<Row> actual;
            std::vector<Row> expected;
            for (std::size_t first = 0, end = 0; first < run.tokens.size(); first = end) {
                end = std::min(run.tokens.size(), first + 1 + random() % (1U << random() % 7));
                // The last layers skip the tokens whose logits are not wanted.
                const auto wanted =
                    end == run.tokens.size() || random() % 2 == 0 ? Session::Logits::All : Session::Logits::Last;
                std::size_t position = wanted == Session::Logits::All ? first : end - 1;
                // LongRoPE has other logits for a sequence that is still short.
                const bool isComparable = (end > longestShort) == (run.tokens.size() > longestShort);
                session.evaluate(std::span(run.tokens).subspan(first, end - first), wanted,
                                 [&](std::span<const float> row) {
                                     if (const auto known = std::ranges::find(run.positions, position++);
                                         isComparable && known != run.positions.end()) {
                                         actual.emplace_back(row.begin(), row.end());
                                         expected.push_back(run.logits[known - run.positions.begin()]);
                                     }
                                 });
            }
            VERIFY_CLOSE(actual, expected);
        }
    }

    void tunedKernelsStayCloseToExactMode_data() { addEachModelAndFormat(); }

    void tunedKernelsStayCloseToExactMode() {
        QFETCH(std::string, model);
        QFETCH(fs::path, path);
        if (tunedComputes().empty())
            QSKIP("This CPU has no tuned kernels");
        // They round activations to 8 bits: to bfloat16, or to integers in blocks that share a scale.
        const bool isQuantised = model.ends_with("_q8") || model.ends_with("_mxfp4");
        const double typical = isQuantised ? 0.03 : 0.01;
        for (const ReferenceRun& run : referenceRuns(model)) {
            const std::vector<Row> exact = logitsOf(path, run);
            for (const auto& [compute, kernels] : tunedComputes()) {
                for (const int batch : {1, 7, 512}) {
                    const auto quantize = isQuantised ? Quantization::Q8_0 : Quantization::None;
                    const Errors errors = errorsOf(model, path, run, {compute, CacheType::F16, quantize, batch}, exact);
                    QCOMPARE_LT(errors.median, typical);
                    QCOMPARE_LT(errors.worst, 5 * typical);
                }
            }
        }
    }

    void anEightBitCacheStaysCloseToExactMode_data() { addEachModelAndFormat(); }

    /// It rounds as 8-bit activations do, and has their bounds.
    void anEightBitCacheStaysCloseToExactMode() {
        QFETCH(std::string, model);
        QFETCH(fs::path, path);
        for (const ReferenceRun& run : referenceRuns(model)) {
            const std::vector<Row> exact = logitsOf(path, run);
            for (const auto& [compute, batch] :
                 {std::pair{Compute::Blas, 7}, {Compute::Auto, 1}, {Compute::Auto, 512}}) {
                const Errors errors =
                    errorsOf(model, path, run, {compute, CacheType::Q8_0, Quantization::None, batch}, exact);
                QCOMPARE_LT(errors.median, 0.03);
                QCOMPARE_LT(errors.worst, 0.15);
            }
        }
    }

    void quantisingWhileLoadingKeepsWeightsThatAreExactInQ8_data() { addEachModelAndFormat("_q8"); }

    void quantisingWhileLoadingKeepsWeightsThatAreExactInQ8() {
        QFETCH(std::string, model);
        QFETCH(fs::path, path);
        const ReferenceRun run = referenceRun(model);
        VERIFY_CLOSE(logitsOf(path, run, {.quantize = Quantization::Q8_0}), run.logits);
    }

    void mappedWeightsEqualPackedOnes_data() { addEachModelAndFormat("_q8"); }

    void mappedWeightsEqualPackedOnes() {
        QFETCH(std::string, model);
        QFETCH(fs::path, path);
        const ReferenceRun run = referenceRun(model);
        const Checkpoint checkpoint = openCheckpoint(path);
        VERIFY_CLOSE(mappedLogits(path, run), run.logits);
        if (checkpoint.format != Checkpoint::Format::Gguf)
            return; // The folder's float weights are never packed.
        if (tunedComputes().empty())
            QSKIP("This CPU has no tuned kernels");
        for (const auto& [compute, kernels] : tunedComputes()) {
            VERIFY_CLOSE(mappedLogits(path, run, *kernels), logitsOf(path, run, {.compute = compute}));
        }
    }

    void readsWhatTransformers5Saves_data() {
        QTest::addColumn<std::string>("model");
        for (const std::string& model : tinyModels())
            QTest::addRow("%s", model.c_str()) << model;
    }

    void readsWhatTransformers5Saves() {
        QFETCH(std::string, model);
        const ModelCopy copy(model);
        copy.useResavedFiles();
        const ReferenceRun run = referenceRuns(model).front();
        VERIFY_CLOSE(logitsOf(copy.path(), run), run.logits);
    }

    void otherSpellingsGiveTheSameLogits_data() {
        addPatchColumns();
        addPatch("type for rope_type", "llama3", R"({"rope_scaling": {"rope_type": null, "type": "llama3"}})");
        addPatch("su for longrope", "phi3", R"({"rope_scaling": {"type": "su"}})");
        addPatch("a window that no layer has", "qwen2",
                 R"({"use_sliding_window": true, "layer_types": ["full_attention", "full_attention"]})");
        addPatch("an attention cap, which transformers ignores", "gemma3_text", R"({"attn_logit_softcapping": 1.0})");
        addPatch("published defaults left out", "gemma3",
                 R"({"rope_theta": null, "rope_local_base_freq": null, "rms_norm_eps": null,
                     "hidden_activation": null, "tie_word_embeddings": null})");
        addPatch("norm_topk_prob, which transformers ignores", "deepseek_v2", R"({"norm_topk_prob": true})");
        addPatch("layers from their interval", "qwen35", R"({"layer_types": null})");
        addPatch("layers from their interval", "smollm3", R"({"no_rope_layers": null})");
        addPatch("the first release's name for proportional RoPE", "lfm3",
                 R"({"rope_parameters": {"full_attention": {"rope_type": "default"}}})");
        addPatch("one set of RoPE's parameters, as transformers 5.3 saved", "olmo3",
                 R"({"rope_theta": null, "rope_scaling": null, "rope_parameters": {"rope_type": "yarn", "factor": 8.0,
                     "original_max_position_embeddings": 128, "rope_theta": 500000}})");
        addPatch("norm_topk_prob, which transformers ignores", "qwen3_vl_moe", R"({"norm_topk_prob": false})");
        addPatch("a text model that claims to be tied", "qwen3_vl_moe", R"({"tie_word_embeddings": true})");
        addPatch("a text model that claims to be untied", "qwen3_vl", R"({"tie_word_embeddings": false})");
        addPatch("layers counted from the last", "muse_glimmer", R"({"layer_types": null, "layer_rope_theta": null})");
        addPatch("published defaults left out", "glm4_moe_lite",
                 R"({"first_k_dense_replace": null, "n_shared_experts": null, "n_group": null, "topk_group": null,
                     "routed_scaling_factor": null, "norm_topk_prob": null})");
    }

    void otherSpellingsGiveTheSameLogits() {
        QFETCH(std::string, model);
        QFETCH(std::string, patch);
        const ModelCopy copy(model);
        copy.patchConfig(patch);
        QCOMPARE_LT(errorOf(copy.path(), model), exactTolerance);
    }

    void readsAConfigWithAByteOrderMarkAndCrlf() {
        const ModelCopy copy("llama3");
        const QByteArray config = QByteArray::fromStdString(readFile(copy.path() / "config.json"));
        writeFile(copy.path() / "config.json", ("\xEF\xBB\xBF" + QByteArray(config).replace("\n", "\r\n")).data());
        QCOMPARE_LT(errorOf(copy.path(), "llama3"), exactTolerance);
    }

    void refusesAnUnknownRopeByName() {
        const ModelCopy copy("llama3");
        copy.patchConfig(R"({"rope_scaling": {"rope_type": "spiral"}})");
        VERIFY_CONTAINS(errorFrom([&] { errorOf(copy.path(), "llama3"); }), "spiral");
    }

    void readsUnalignedTensors() {
        for (const char* model : {"llama3", "qwen35_moe", "deepseek_v3"}) {
            for (const std::size_t remainder : {1, 2, 7}) {
                const ModelCopy copy(model);
                copy.misalignTensors(remainder);
                const ReferenceRun run = referenceRun(model);
                VERIFY_CLOSE(logitsOf(copy.path(), run), run.logits);
                for (const auto& [compute, kernels] : tunedComputes())
                    VERIFY_CLOSE(logitsOf(copy.path(), run, {.compute = compute, .batch = 1}), run.logits);
            }
        }
    }

    void namesTheEpsilonThatAGgufLacks() {
        const ModelCopy copy("qwen3");
        const fs::path gguf = copy.path() / "model.gguf";
        std::string bytes = readFile(gguf);
        bytes.at(bytes.find("layer_norm_rms_epsilon")) = '_';
        writeFile(gguf, bytes);
        VERIFY_CONTAINS(errorFrom([&] { errorOf(gguf, "qwen3"); }), "qwen3.attention.layer_norm_rms_epsilon");
    }

    void aWindowHoldsAcrossItsEdgeAndAnEdit() {
        const ReferenceRun run = referenceRun("gemma3");
        QCOMPARE(run.positions.size(), run.tokens.size());
        Engine engine(ModelFile(tinyModel("gemma3"), ModelFile::Use::Tokens), {.compute = Compute::Blas, .threads = 1});
        for (const int batch : {1, 7, 64}) {
            Session session(engine, {.context = 256, .batch = batch, .cache = CacheType::F32});
            for (const std::size_t length : {15, 16, 17, 50, 140}) {
                for (const std::size_t edited : {std::size_t{3}, length - 3}) {
                    std::vector<Token> draft = run.tokens;
                    draft[edited] = (draft[edited] + 1) % 61;
                    readPrompt(session, std::span(draft).first(length));
                    readPrompt(session, std::span(run.tokens).first(length - 1));
                    VERIFY_CLOSE(logitsOf(session, std::span(run.tokens).subspan(length - 1, 1)),
                                 {run.logits[length - 1]});
                }
            }
        }
    }

    void anEditLeavesNoTrace_data() { addEachModelAndFormat(); }

    /// Early and late in each run, and so before and after its cache wraps.
    void anEditLeavesNoTrace() {
        QFETCH(std::string, model);
        QFETCH(fs::path, path);
        Engine engine(ModelFile(path, ModelFile::Use::Tokens), {.compute = Compute::Blas, .threads = 1});
        for (const ReferenceRun& run : referenceRuns(model)) {
            const std::span<const Token> tokens = run.tokens;
            for (const int batch : {1, 7, 512}) {
                Session session(engine,
                                {.context = run.context, .batch = batch, .cache = CacheType::F32, .sinks = run.sinks});
                for (const std::size_t edited : {std::size_t{9}, tokens.size() - 4}) {
                    std::vector<Token> draft(tokens.begin(), tokens.end() - 1);
                    draft[edited] = (draft[edited] + 1) % 61;
                    readPrompt(session, draft);
                    readPrompt(session, tokens.first(draft.size()));
                    VERIFY_CLOSE(logitsOf(session, tokens.last(1)), {run.logits.back()});
                }
            }
        }
    }

    /// Older files have the period in place of a list.
    void aGgufsWindowPatternMayBeANumber() {
        Checkpoint checkpoint = openCheckpoint(tinyModel("muse_glimmer") / "model.gguf");
        for (const std::size_t period : {2, 3}) {
            nlohmann::json keys = checkpoint.config.json();
            keys.at("muse-glimmer.attention.sliding_window_pattern") = period;
            checkpoint.config = {std::move(keys), "model.gguf"};
            ModelSpec spec = readSpec(checkpoint);
            QCOMPARE(spec.layers[0].attention().window, 19U);
            QCOMPARE(spec.layers[1].attention().window, period == 2 ? 0U : 19U);
            QCOMPARE(spec.layers[1].rope.has_value(), period == 3);
        }
    }

    void theRingsSinksAndSizeShow() {
        for (const std::string& model : tinyModels()) {
            if (!fs::exists(tinyModel(model) / "ring.f32"))
                continue;
            ReferenceRun run = referenceRun(model, "ring");
            --run.sinks;
            QCOMPARE_GT(largestError(logitsOf(tinyModel(model), run), run.logits), clearMiss);
            ++run.sinks;
            ++run.context;
            QCOMPARE_GT(largestError(logitsOf(tinyModel(model), run), run.logits), clearMiss);
        }
    }

    void eachSettingShows_data() {
        addPatchColumns();
        addPatch("the norms' epsilon", "llama", R"({"rms_norm_eps": 1e-5})");
        addPatch("RoPE's base", "falcon3", R"({"rope_theta": null})");
        addPatch("Llama 3 scaling", "llama3", R"({"rope_scaling": null})");
        addPatch("the window", "mistral_window", R"({"sliding_window": 20})");
        addPatch("YaRN", "qwen2", R"({"rope_scaling": null})");
        addPatch("YaRN's gain", "qwen2", R"({"rope_scaling": {"attention_factor": 1.0}})");
        addPatch("an unused window", "qwen2", R"({"use_sliding_window": true})");
        addPatch("LongRoPE", "phi3", R"({"rope_scaling": null})");
        addPatch("LongRoPE's gain", "phi3", R"({"rope_scaling": {"attention_factor": 1.0}})");
        addPatch("LongRoPE's long factors", "phi3", R"({"rope_scaling": {"long_factor": [1, 1, 1, 1, 1, 1]}})");
        addPatch("the window", "phi3", R"({"sliding_window": null})");
        addPatch("partial RoPE", "qwen35", R"({"rope_parameters": {"partial_rotary_factor": 1.0}})");
        addPatch("layers without RoPE", "smollm3", R"({"no_rope_layers": [1, 1, 1, 1, 1]})");
        addPatch("the window", "exaone4", R"({"sliding_window": 20})");
        addPatch("the attention scale", "granite", R"({"attention_multiplier": 0.408})");
        addPatch("the embedding scale", "granite", R"({"embedding_multiplier": 1.0})");
        addPatch("the residual scale", "granite", R"({"residual_multiplier": 1.0})");
        addPatch("the logit scale", "granite", R"({"logits_scaling": 1.0})");
        addPatch("no RoPE", "granite_hybrid", R"({"position_embedding_type": "rope"})");
        addPatch("RoPE", "granite_hybrid_attention", R"({"position_embedding_type": "nope"})");
        addPatch("the experts' number", "granite_moe", R"({"num_experts_per_tok": 3})");
        addPatch("the norms' epsilon", "nemotron_h", R"({"layer_norm_epsilon": 1e-5})");
        addPatch("scaled weights", "nemotron_h_moe", R"({"routed_scaling_factor": 1.0})");
        addPatch("normalised weights", "nemotron_h_moe", R"({"norm_topk_prob": false})");
        addPatch("group-limited choice", "nemotron_h_moe", R"({"topk_group": 3})");
        addPatch("linear scaling", "gemma3", R"({"rope_scaling": null})");
        addPatch("the local base", "gemma3", R"({"rope_local_base_freq": 1000000.0})");
        addPatch("the window", "gemma3", R"({"sliding_window": 17})");
        addPatch("the GELU gate", "gemma3", R"({"hidden_activation": "silu"})");
        addPatch("the query scale", "gemma3_text", R"({"query_pre_attn_scalar": 10})");
        addPatch("the soft cap", "gemma3_text", R"({"final_logit_softcapping": null})");
        addPatch("the scores' soft cap", "gemma2", R"({"attn_logit_softcapping": null})");
        addPatch("the soft cap", "gemma4", R"({"final_logit_softcapping": null})");
        addPatch("proportional RoPE", "gemma4", R"({"rope_parameters": {"full_attention": {"rope_type": "default"}}})");
        addPatch("the experts' number", "mixtral", R"({"num_experts_per_tok": 3})");
        addPatch("normalised weights", "qwen3_moe", R"({"norm_topk_prob": false})");
        addPatch("untruncated YaRN", "gpt_oss", R"({"rope_scaling": {"truncate": true}})");
        addPatch("the window", "gpt_oss", R"({"sliding_window": 20})");
        addPatch("YaRN's softmax scale", "deepseek_v2_lite",
                 R"({"rope_scaling": {"mscale": 1e-6, "mscale_all_dim": 1e-6}})");
        addPatch("group-limited choice", "deepseek_v2", R"({"topk_method": "greedy"})");
        addPatch("scaled weights", "deepseek_v2", R"({"routed_scaling_factor": 1.0})");
        addPatch("group-limited choice", "deepseek_v3", R"({"topk_group": 4})");
        addPatch("normalised weights", "deepseek_v3", R"({"norm_topk_prob": false})");
        addPatch("the scores' growth", "ministral3", R"({"rope_parameters": {"llama_4_scaling_beta": 0}})");
        addPatch("YaRN's lack of a gain", "ministral3", R"({"rope_parameters": {"mscale_all_dim": 0}})");
        addPatch("the window", "olmo3", R"({"sliding_window": 20})");
        addPatch("YaRN", "olmo3", R"({"rope_scaling": null})");
        addPatch("normalised weights", "qwen3_next", R"({"norm_topk_prob": false})");
        addPatch("normalised weights", "lfm2_moe", R"({"norm_topk_prob": false})");
        addPatch("scaled weights", "lfm2_moe", R"({"routed_scaling_factor": 2.0})");
        addPatch("the window", "lfm3", R"({"sliding_window": 20})");
        addPatch("partial RoPE", "lfm3", R"({"rope_parameters": {"full_attention": {"partial_rotary_factor": 1.0}}})");
        addPatch("the local base", "lfm3", R"({"rope_parameters": {"sliding_attention": {"rope_theta": 900.0}}})");
        addPatch("scaled weights", "glm4_moe_lite", R"({"routed_scaling_factor": 1.0})");
        addPatch("scaled weights", "minicpm5_moe", R"({"routed_scaling_factor": 1.0})");
        addPatch("the window", "flint", R"({"sliding_window": 20})");
        addPatch("normalised weights", "flint", R"({"norm_topk_prob": false})");
        addPatch("the window", "muse_glimmer", R"({"sliding_window": 20})");
        addPatch("layers without RoPE", "muse_glimmer", R"({"layer_rope_theta": [500, 500]})");
        addPatch("the queries' factor", "muse_glimmer", R"({"qk_scale_factor": 1.0})");
        addPatch("the later norms' epsilon", "muse_glimmer", R"({"post_norm_eps": 0.01})");
        addPatch("the logit scale", "muse_glimmer", R"({"output_multiplier": 1.0})");
        addPatch("the soft cap", "muse_glimmer", R"({"final_logit_softcapping": 1000.0})");
    }

    void eachSettingShows() {
        QFETCH(std::string, model);
        QFETCH(std::string, patch);
        const ModelCopy copy(model);
        copy.patchConfig(patch);
        QCOMPARE_GT(errorOf(copy.path(), model), clearMiss);
    }

    void eachTensorShows_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<std::string>("part");
        QTest::addColumn<float>("neutral");
        const auto add = [](const std::string& model, float neutral, std::initializer_list<std::string> parts) {
            for (const std::string& part : parts)
                QTest::addRow("%s: %s", model.c_str(), part.c_str()) << model << part << neutral;
        };
        add("qwen2", 0, {"q_proj.bias", "k_proj.bias", "v_proj.bias"});
        add("qwen3", 1, {"q_norm", "k_norm", "input_layernorm"});
        add("olmo2", 1, {"q_norm", "k_norm", "post_attention_layernorm", "post_feedforward_layernorm"});
        add("gemma3", 0, {"q_norm", "pre_feedforward_layernorm", "post_feedforward_layernorm"});
        add("gemma4", 0, {"embed_tokens_per_layer", "per_layer_model_projection"});
        add("gemma4", 1, {"layer_scalar", "per_layer_projection_norm", "post_per_layer_input_norm"});
        add("gemma4_moe", 1, {"router.scale", "per_expert_scale", "layernorm_1", "pre_feedforward_layernorm_2"});
        add("gpt_oss", -1000, {"sinks"});
        add("gpt_oss", 0, {"router.bias", "o_proj.bias", "gate_up_proj_bias", "down_proj_bias"});
        add("deepseek_v3", 0, {"e_score_correction_bias", "shared_experts.down_proj"});
        add("deepseek_v3", 1, {"q_a_layernorm", "kv_a_layernorm"});
        add("granite_hybrid", -1000, {"A_log"});
        add("granite_hybrid", 0, {"dt_bias", "mamba.D", "conv1d.bias"});
        add("granite_hybrid", 1, {"mamba.norm", "conv1d.weight"});
        add("granite_hybrid_moe", 0, {"shared_mlp.output_linear", "in_proj.bias", "out_proj.bias"});
        add("nemotron_h", 1, {"mixer.norm", "layers.0.norm", "layers.1.norm"});
        add("nemotron_h_moe", 0, {"e_score_correction_bias", "shared_experts.down_proj"});
        add("nemotron_h_q8", 0, {"fc1_latent_proj", "fc2_latent_proj"});
        add("qwen35", -1000, {"A_log"});
        add("qwen35", 0, {"dt_bias", "in_proj_a", "in_proj_b"});
        add("qwen35", 1, {"linear_attn.norm", "conv1d"});
        add("qwen35_moe", 0, {"shared_expert_gate"});
        add("lfm2", 1, {"conv.conv"});
        add("qwen3_next", 0, {"in_proj_ba", "shared_expert_gate"});
        add("lfm2_moe", 0, {"expert_bias"});
        add("lfm3", 0, {"self_attn.gate_proj"});
        add("lfm3", 1, {"post_operator_norm", "post_ffn_norm"});
        add("flint", -1000, {"softmax_offset"});
        add("flint", 0, {"shared_expert.down_proj"});
        add("muse_glimmer", 0, {"self_attn.gate_proj", "post_attention_layernorm"});
        add("minicpm5_moe", 0, {"e_score_correction_bias"});
    }

    void eachTensorShows() {
        QFETCH(std::string, model);
        QFETCH(std::string, part);
        QFETCH(float, neutral);
        const ModelCopy copy(model);
        copy.editTensors(part, [&](std::span<float> values) { std::ranges::fill(values, neutral); });
        QCOMPARE_GT(errorOf(copy.path(), model), clearMiss);
    }

    /// These come with the family or the format, so no edit of a file can switch them off.
    void eachFixedMechanismShows_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<SwitchOff>("switchOff");
        QTest::addColumn<std::string>("file");
        const auto add = [](const char* name, const std::string& model, const SwitchOff& switchOff,
                            const std::string& file = "model.gguf") {
            QTest::addRow("%s: %s", model.c_str(), name) << model << switchOff << file;
        };
        add("permuted rows", "llama", [](auto& spec) { spec.layers[0].rope->pairing = Rope::Pairing::Halves; });
        add("adjacent pairs", "deepseek_v2", [](auto& spec) { spec.layers[0].rope->pairing = Rope::Pairing::Halves; });
        add("the global layer's lack of RoPE", "exaone4",
            [](auto& spec) { spec.layers[3].rope = spec.layers[0].rope; });
        add("norms with their 1 added", "gemma3", [](auto& spec) { spec.normOffset = 1; });
        add("the embedding scale", "gemma3", [](auto& spec) { spec.embeddingScale = 1; });
        add("the values' norm", "gemma4", [](auto& spec) { spec.layers[0].attention().normsValues = false; });
        add("the shared cache's owner", "gemma4", [](auto& spec) { spec.layers[4].cacheOwner = 0; });
        add("the clamped gate", "gpt_oss", [](auto& spec) { spec.layers[0].activation = Activation::Silu; });
        add("squared ReLU", "nemotron_h", [](auto& spec) { spec.layers[1].activation = Activation::Silu; });
        add("the experts' squared ReLU", "nemotron_h_moe",
            [](auto& spec) { spec.layers[1].activation = Activation::Silu; });
        add("the lack of RoPE", "nemotron_h", [](auto& spec) { spec.layers[3].rope = Rope{.frequencies = {1, 0.1}}; });
        add("the sigmoid router", "deepseek_v3",
            [](auto& spec) { spec.layers[1].experts->router.score = RouterSpec::Score::Softmax; });
        add("a group's best two", "deepseek_v3", [](auto& spec) { spec.layers[1].experts->router.groupLeaders = 1; });
        add("a group's best one", "deepseek_v2", [](auto& spec) { spec.layers[1].experts->router.groupLeaders = 2; });
        add("the latent norms' epsilon", "deepseek_v2",
            [](auto& spec) { std::get<LatentAttentionSpec>(spec.layers[0].mixer).normEpsilon = spec.normEpsilon; });
        add("reordered value heads", "qwen35",
            [](auto& spec) { std::get<GatedDeltaSpec>(spec.layers[0].mixer).keyHeadsRepeat = false; });
        add("value heads in their own order", "qwen3_next",
            [](auto& spec) { std::get<GatedDeltaSpec>(spec.layers[0].mixer).keyHeadsRepeat = true; });
        add("the growth's period", "ministral3", [](auto& spec) { ++spec.layers[0].attention().growth.period; });
        add("the sliding layer's lack of YaRN", "olmo3", [](auto& spec) { spec.layers[0].rope = spec.layers[1].rope; });
        add("the global layer's lack of RoPE", "flint", [](auto& spec) { spec.layers[0].rope = spec.layers[1].rope; });
        for (const char* model : {"flint", "lfm2_moe", "glm4_moe_lite"})
            add("the sigmoid router", model,
                [](auto& spec) { spec.layers[1].experts->router.score = RouterSpec::Score::Softmax; });
        add("the embedding's norm", "muse_glimmer", [](auto& spec) { spec.normsEmbedding = false; });
        add("permuted rows", "muse_glimmer", [](auto& spec) { spec.layers[0].rope->pairing = Rope::Pairing::Halves; });
        add(
            "the final norm without its 1", "muse_glimmer", [](auto& spec) { spec.offsetsFinalNorm = true; },
            "model.safetensors");
        add(
            "norms without weights", "muse_glimmer",
            [](auto& spec) { spec.layers[0].attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::None; },
            "model.safetensors");
    }

    void eachFixedMechanismShows() {
        QFETCH(std::string, model);
        QFETCH(SwitchOff, switchOff);
        QFETCH(std::string, file);
        const ReferenceRun run = referenceRun(model);
        const fs::path path = tinyModel(model) / file;
        VERIFY_CLOSE(mappedLogits(path, run), run.logits);
        QCOMPARE_GT(largestError(mappedLogits(path, run, blasKernels(), switchOff), run.logits), clearMiss);
    }
};

QTEST_APPLESS_MAIN(FamiliesTest)
#include "families_test.moc"
