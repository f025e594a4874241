#include "engine/cpu/cpu_device.h"
#include "engine/drafting/assistant.h"
#include "engine/drafting/prediction_layer.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/build_model.h"
#include "engine/model/loading/prediction_heads.h"
#include "engine/session/memory_plan.h"
#include "engine/session/sequence.h"
#include "engine/stages/device_stage.h"
#include "tests/engine/models/conversation.h"
#include "tests/engine/models/sealed_device.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

fs::path headData(const std::string& name) {
    return referenceData("heads") / name;
}

/// A text, and the logits of transformers' three greedy guesses after each of some lengths of it.
struct ReferenceGuesses {
    explicit ReferenceGuesses(const std::string& model) {
        const auto described = nlohmann::json::parse(readFile(headData(model + ".json")));
        described["text"].get_to(text);
        const std::string bytes = readFile(headData(model + ".f32"));
        const std::size_t rowBytes = bytes.size() / described["lengths"].size() / 3;
        for (std::size_t row = 0; row * rowBytes < bytes.size(); ++row)
            std::memcpy(after[described["lengths"][row / 3]].emplace_back(rowBytes / sizeof(float)).data(),
                        &bytes[row * rowBytes], rowBytes);
    }

    std::span<const Token> first(std::size_t length) const { return std::span(text).first(length); }

    std::vector<Token> text;
    std::map<std::size_t, std::vector<Row>> after;
};

/// A model and its head below the level of Engine, so that a test chooses the drafts.
class HeadRig {
public:
    HeadRig(const fs::path& model, const fs::path& head, Device& device, std::size_t batch)
        : mainFile_(openCheckpoint(model)), headFile_(openCheckpoint(head)), mainSpec_(readSpec(mainFile_)),
          weights_(device.makeWeightStore({.fileBytes = 1'000'000})) {
        const auto own = readHeadSpec(headFile_, readSpec(headFile_));
        headSpec_ = fitHead(own.value_or(ModelSpec()), mainSpec_).value_or(ModelSpec());
        Model main = buildModel(mainFile_, mainSpec_, *weights_);
        Model network = buildHead(headFile_, headSpec_, *weights_);
        lendToHead(main, network);
        main_.append(std::make_unique<DeviceStage>(device, mainFile_, std::move(main)));
        head_.append(std::make_unique<DeviceStage>(device, headFile_, std::move(network)));

        sequence = std::make_unique<Sequence>(main_, CacheOptions{1024, batch, WeightType::F32});
        sequence->isGuessing = true;
        if (headSpec_.readsMainCaches())
            sequence->drafter = std::make_unique<Assistant>(head_, sequence->cache);
        else
            sequence->drafter = std::make_unique<PredictionLayer>(head_, sequence->cache.options());
    }

    /// All but its last token, as a reply leaves it.
    void read(std::span<const Token> text) {
        sequence->transcript.become({text.begin(), text.end() - 1});
        while (const std::size_t unread = sequence->transcript.unread().size())
            run(sequence->planReading(std::min(unread, sequence->cache.options().batch), 0));
        sequence->transcript.append(text.last(1));
    }

    /// Goes on to that text by drafts of three, of which the last few are wrong.
    void write(std::span<const Token> text) {
        for (std::size_t round = 0; sequence->transcript.tokens().size() < text.size(); ++round) {
            const auto rest = text.subspan(sequence->transcript.tokens().size());
            std::vector draft(rest.data(), rest.data() + std::min<std::size_t>(3, rest.size() - 1));
            if (round % 4 < draft.size())
                draft[round % 4] = draft[round % 4] == 0 ? 1 : 0;
            if (round % 3 == 0)
                guesses();
            run(sequence->planDecoding(draft));
            for (const Token& token : rest)
                if (sequence->transcript.append({&token, 1}); !sequence->followDraft())
                    break;
        }
    }

    /// Empty if the head is not ready.
    std::vector<Row> guesses() {
        Drafter& drafter = *sequence->drafter;
        std::vector<Row> rows;
        for (const bool isReady = drafter.follow(sequence->transcript.tokens(), {}); isReady && rows.size() < 3;) {
            drafter.guess({.temperature = 0}, 0, {});
            rows.emplace_back(drafter.logits().begin(), drafter.logits().end());
        }
        return rows;
    }

private:
    void run(const Segment& segment) {
        main_.run({&segment, 1}, 1);
        sequence->accept(segment);
    }

    Checkpoint mainFile_;
    Checkpoint headFile_;
    ModelSpec mainSpec_;
    ModelSpec headSpec_;
    std::unique_ptr<WeightStore> weights_;
    Pipeline main_{mainSpec_};
    Pipeline head_{headSpec_};

public:
    std::unique_ptr<Sequence> sequence;
};

void addEachHead() {
    QTest::addColumn<std::string>("name");
    QTest::addColumn<fs::path>("model");
    QTest::addColumn<fs::path>("head");
    for (const std::string name : {"qwen35", "qwen35_moe", "qwen3_next", "deepseek_v3", "glm4_moe_lite", "gemma4"}) {
        const fs::path model = tinyModel(name);
        const fs::path head = name == "gemma4" ? headData("gemma4_assistant") : model;
        QTest::addRow("%s", name.c_str()) << name << model << head;
        if (name != "deepseek_v3") // llama.cpp's converter drops its head.
            QTest::addRow("%s, GGUF", name.c_str()) << name << model / "model.gguf" << head / "model.gguf";
    }
    QTest::addRow("qwen35, in a file of its own")
        << std::string("qwen35") << tinyModel("qwen35") / "model.gguf" << headData("mtp-qwen35.gguf");
}

} // namespace

class PredictionHeadsTest : public QObject {
    Q_OBJECT

private slots:
    void guessesAsTransformersDoes_data() { addEachHead(); }

    void guessesAsTransformersDoes() {
        QFETCH(std::string, name);
        QFETCH(fs::path, model);
        QFETCH(fs::path, head);
        const ReferenceGuesses expected(name);
        CpuDevice cpu(blasKernels(), 2);
        const auto sealed = makeSealedDevice();
        for (const auto& [device, batch] : {std::pair<Device*, std::size_t>{&cpu, 512}, {&cpu, 7}, {&*sealed, 16}}) {
            HeadRig rig(model, head, *device, batch);
            for (const auto& [length, logits] : expected.after) {
                rig.read(expected.first(length));
                VERIFY_CLOSE(rig.guesses(), logits);
            }
        }
    }

    void keepsNothingOfWrongDraftsOrOfAnEditedText_data() { addEachHead(); }

    void keepsNothingOfWrongDraftsOrOfAnEditedText() {
        QFETCH(std::string, name);
        QFETCH(fs::path, model);
        QFETCH(fs::path, head);
        const ReferenceGuesses expected(name);
        CpuDevice cpu(blasKernels(), 1);
        HeadRig rig(model, head, cpu, 16);
        std::vector<Token> other = expected.text;
        std::reverse(other.begin() + 9, other.end());
        rig.read(std::span(other).first(15));
        QCOMPARE(rig.guesses().size(), 3U);

        rig.read(expected.first(9));
        rig.write(expected.first(12));
        VERIFY_CLOSE(rig.guesses(), expected.after.at(12));
        rig.write(expected.text);
        VERIFY_CLOSE(rig.guesses(), expected.after.at(100));
    }

    void changesNoGreedyToken_data() { addEachHead(); }

    void changesNoGreedyToken() {
        QFETCH(std::string, name);
        QFETCH(fs::path, model);
        QFETCH(fs::path, head);
        const ModelFile file(model, ModelFile::Use::Tokens);
        const ModelFile draft(head, ModelFile::Use::Draft);
        Engine plain(file, {.compute = Compute::Blas, .threads = 1, .guesses = false});
        Engine guessing(file, {.compute = Compute::Blas, .threads = 1, .draft = head == model ? nullptr : &draft});
        QCOMPARE(plain.info().drafter, "");
        QCOMPARE(guessing.info().drafter, draft.info().name);

        const QTemporaryDir folder;
        const fs::path saved = folder.filePath("cache").toStdString();
        for (const int context : {1024, 64}) {
            const SessionOptions options{.context = context, .batch = 16, .cache = CacheType::F32};
            Session expected(plain, options);
            auto session = std::make_unique<Session>(guessing, options);
            std::vector<Token> text = ReferenceGuesses(name).text;
            text.resize(30);
            for (int turn = 0; turn < 6; ++turn) {
                if (turn % 3 == 1)
                    text[text.size() - 20] = text[text.size() - 20] == 5 ? 6 : 5;
                if (turn % 3 == 2) {
                    while (!session->save(saved, UINT64_MAX))
                        ;
                    session = std::make_unique<Session>(guessing, options);
                    QVERIFY(session->restore(saved));
                }
                // The penalty keeps it from repeating itself, so that the drafts are the head's.
                const ReplyOptions reply{.sampling = {.temperature = 0, .frequencyPenalty = 2},
                                         .maxTokens = 25,
                                         .ignoreEnd = true,
                                         .wrap = true};
                expected.startCompletion(text, reply);
                session->startCompletion(text, reply);
                const std::vector<Token> tokens = finishReply(*session).tokens;
                QCOMPARE(tokens, finishReply(expected).tokens);
                QCOMPARE_GT(session->progress().draftedTokens, expected.progress().draftedTokens);
                QVERIFY(turn % 3 != 2 || session->progress().reusedTokens > 0);
                text.insert(text.end(), tokens.begin(), tokens.end());
            }
        }
    }

    void itsMemoryCountsUnlessNothingIsGuessed() {
        const ModelFile file(tinyModel("qwen35"), ModelFile::Use::Tokens);
        QVERIFY(file.info().hasPredictionHead);
        QCOMPARE_GT(MemoryPlan(file).engine().draft, 0U);
        QCOMPARE(MemoryPlan(file, {.guesses = false}).whole(0).draft, 0U);
    }

    void aHeadAloneCannotChatOrServeAnotherModel() {
        const ModelFile llama(tinyModel("llama"));
        for (const fs::path& head :
             {headData("gemma4_assistant"), headData("gemma4_assistant/model.gguf"), headData("mtp-qwen35.gguf")}) {
            VERIFY_CONTAINS(errorFrom([&] { const ModelFile file(head); }), "is a prediction head");
            const ModelFile draft(head, ModelFile::Use::Draft);
            VERIFY_CONTAINS(errorFrom([&] { const Engine engine(draft); }), "is a prediction head");
            VERIFY_CONTAINS(errorFrom([&] { const Engine engine(llama, {.draft = &draft}); }), "cannot draft for");
            QVERIFY(!llama.costOfGuessBy(draft));
        }
    }

    void aModelRepliesWithoutItsDamagedHead() {
        Conversation sound("qwen35", 256, 16);
        Conversation damaged("qwen35", 256, 16, [](const ModelCopy& copy) {
            copy.editTensors("mtp.fc", [](std::span<float> weights) { weights[0] = NAN; });
        });
        QVERIFY(!damaged.engine.info().drafter.empty());
        QCOMPARE(damaged.ask(digits(20)).tokens, sound.ask(digits(20)).tokens);

        const ModelCopy renamed("qwen35");
        renamed.addTokenizer();
        QVERIFY(ModelFile(renamed.path()).info().hasPredictionHead);
        const fs::path weights = renamed.path() / "model.safetensors";
        std::string bytes = readFile(weights);
        bytes[bytes.find("mtp.norm.weight") + 4] = 'x';
        writeFile(weights, bytes);
        QVERIFY(!ModelFile(renamed.path()).info().hasPredictionHead);
    }
};

QTEST_APPLESS_MAIN(PredictionHeadsTest)
#include "prediction_heads_test.moc"
