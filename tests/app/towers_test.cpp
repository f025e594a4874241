#include "tests/app/reference_chats.h"

#include <QTemporaryDir>
#include <QTest>
#include <nlohmann/json.hpp>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

constexpr std::array families{"smolvlm", "qwen3_vl",     "qwen35",         "gemma3",
                              "gemma4",  "gemma4_large", "gemma4_unified", "lfm2_vl"};
const ReplyOptions greedy{.sampling = {.temperature = 0}, .maxTokens = 6, .ignoreEnd = true};

/// A model under --exact.
struct Seer {
    explicit Seer(const fs::path& path, SessionOptions options = {.context = 1024})
        : engine(ModelFile(path), {.compute = Compute::Blas, .threads = 1}),
          session(engine, (options.cache = CacheType::F32, options)) {}

    /// The log-probabilities of a short greedy reply, which show far more than its tokens.
    Row reply(const Chat& messages) {
        ReplyOptions options = greedy;
        options.alternatives = 0;
        session.startChat(messages, options);
        Row odds;
        for (Step step; !step.stop;)
            if (step = session.step(); step.odds)
                odds.push_back(step.odds->chosen.logProbability);
        return odds;
    }

    Engine engine;
    Session session;
};

/// Counts how often its pictures are decoded, which encoding one needs.
Chat counting(Chat chat, int& decodings) {
    for (Message& message : chat)
        for (Picture& picture : message.pictures)
            picture.decode = [&decodings, decode = picture.decode] { return ++decodings, decode(); };
    return chat;
}

} // namespace

/// Each vision tower with its text model, from picture files to logits.
class TowersTest : public QObject {
    Q_OBJECT

    static void addFamilies() {
        QTest::addColumn<QString>("model");
        for (const char* model : families)
            QTest::newRow(model) << model;
    }
    static std::string model() {
        QFETCH(const QString, model);
        return model.toStdString();
    }

private slots:
    void givesTransformersLogits_data() { addFamilies(); }
    void givesTransformersLogits() {
        const fs::path folder = sightedModel(model());
        for (const fs::path& file : {folder, folder / "model.gguf", folder / "ollama.gguf"}) {
            if (file.filename() == "ollama.gguf" && !exists(file))
                continue;
            Engine engine(ModelFile(file), {.compute = Compute::Blas, .threads = 2});
            QCOMPARE(engine.info().blindness, "");
            for (const int batch : {1, 7, 512})
                for (const ReferenceChat& chat : referenceChats(model())) {
                    Session session(engine, {.context = 1024, .batch = batch, .cache = CacheType::F32});
                    const double error = largestError(rowsOf(session, chat), chat.logits);
                    QCOMPARE(session.progress().prompt, chat.tokens);
                    QVERIFY2(error < exactTolerance,
                             qPrintable(QString("%1 in batches of %2: %3").arg(file.c_str()).arg(batch).arg(error)));
                }
        }
    }

    void theTunedKernelsStayNear_data() { addFamilies(); }
    void theTunedKernelsStayNear() {
        Engine engine(ModelFile(sightedModel(model()) / "model.gguf"));
        Session session(engine);
        for (const ReferenceChat& chat : referenceChats(model()))
            QCOMPARE_LT(largestError(rowsOf(session, chat), chat.logits), 0.03);
    }

    void aTemplateThatKnowsNoPicturesStillGetsThem_data() { addFamilies(); }
    void aTemplateThatKnowsNoPicturesStillGetsThem() {
        Seer seer(sightedModel(model()));
        const ReferenceChat chat = referenceChats(model()).back();
        const ChatOptions plain{.templateSource =
                                    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content"
                                    " + '<|im_end|>\\n' }}{% endfor %}{{ '<|im_start|>assistant\\n' }}"};
        VERIFY_CLOSE(rowsOf(seer.session, chat, plain), chat.logits);
    }

    void aWrapThroughAPictureIsTheSameInAnyBatch_data() { addFamilies(); }
    void aWrapThroughAPictureIsTheSameInAnyBatch() {
        const ReferenceChat chat = referenceChats(model()).back();
        Seer whole(sightedModel(model()), {.context = 30, .batch = 512});
        Seer piecemeal(sightedModel(model()), {.context = 30, .batch = 7});
        VERIFY_CLOSE(rowsOf(piecemeal.session, chat), rowsOf(whole.session, chat));

        // A reply leaves out what cannot fit, which here is a part of a picture.
        const Chat question{messageOf("user", {"large.png", "?"})};
        whole.session.clear();
        piecemeal.session.clear();
        const Row odds = whole.reply(question);
        QCOMPARE(odds.size(), 6);
        QCOMPARE_GT(whole.session.progress().forgottenTokens, 0);
        VERIFY_CLOSE({piecemeal.reply(question)}, {odds});
    }

    void anotherPictureOfTheSameSizeReusesNothing_data() { addFamilies(); }
    void anotherPictureOfTheSameSizeReusesNothing() {
        const Chat first{messageOf("user", {"wide.png", "What is this?"})};
        const Chat other{messageOf("user", {"other_wide.png", "What is this?"})};
        Seer seer(sightedModel(model()));
        const Row before = seer.reply(first);
        const std::vector<Token> prompt = seer.session.progress().prompt;
        const Row after = seer.reply(other);
        QCOMPARE(seer.session.progress().prompt, prompt);
        VERIFY_CLOSE({after}, {Seer(sightedModel(model())).reply(other)});
        QCOMPARE_GT(largestError({after}, {before}), 10 * exactTolerance);
    }

    void aPictureIsEncodedOnce_data() { addFamilies(); }
    void aPictureIsEncodedOnce() {
        int decodings = 0;
        const Chat typed = counting({messageOf("user", {"tall.png", "Wh"})}, decodings);
        Chat chat = counting({messageOf("user", {"tall.png", "What is this?"})}, decodings);
        const QTemporaryDir folder;
        const fs::path saved = folder.filePath("cache").toStdString();
        {
            Seer seer(sightedModel(model()));
            QCOMPARE_GT(seer.session.measureChat(typed).pictureEffort, 0);
            seer.session.startReadingAhead(typed);
            while (!seer.session.step().stop) {
            }
            QCOMPARE_GT(decodings, 0);
            decodings = 0;
            const Row odds = seer.reply(chat);
            QCOMPARE_LT(seer.session.progress().readTokens, 35); // The words, a token a letter, and the markers.
            VERIFY_CLOSE({seer.reply(chat)}, {odds});
            while (!seer.session.save(saved)) {
            }
        }
        chat.insert(chat.end(), {{"assistant", "A tower."}, {"user", "Sure?"}});
        Seer restarted(sightedModel(model()));
        QVERIFY(restarted.session.restore(saved));
        QCOMPARE(restarted.session.measureChat(chat).pictureEffort, 0);
        const Row odds = restarted.reply(chat);
        QCOMPARE(decodings, 0);
        VERIFY_CLOSE({odds}, {Seer(sightedModel(model())).reply(chat)});
    }

    void stopLosesNoneOfAnEncoding() {
        Seer seer(sightedModel("qwen3_vl"));
        std::stop_source stop;
        int decodings = 0;
        Chat chat = counting({messageOf("user", {"large.png", "?"})}, decodings);
        Chat stopping = chat;
        // It needs no resizing, so the request is first seen between two pieces of the encoding.
        const Pixels grey{64, 64, std::vector<std::uint8_t>(std::size_t{3} * 64 * 64, 128)};
        chat[0].pictures[0] = {"grey", 64, 64, [&] { return ++decodings, grey; }};
        stopping[0].pictures[0] = {"grey", 64, 64, [&] { return stop.request_stop(), grey; }};
        seer.session.startChat(stopping, greedy);
        QVERIFY(!seer.session.step(stop.get_token()).stop);
        QCOMPARE(seer.session.step(stop.get_token()).stop, StopReason::Stopped);
        QCOMPARE_LT(seer.session.progress().spentEffort, seer.session.progress().pictureEffort);
        const Row odds = seer.reply(chat);
        QCOMPARE(seer.session.progress().spentEffort, seer.session.progress().pictureEffort);
        VERIFY_CLOSE({odds}, {Seer(sightedModel("qwen3_vl")).reply(chat)});
    }

    void aToolsPictureIsSeen_data() { addFamilies(); }

    void aToolsPictureIsSeen() {
        QFETCH(QString, model);
        Seer seer(sightedModel(model.toStdString()));
        int decodings = 0;
        const Chat chat{
            {"user", "Look"}, {"assistant", "", {}, {{"look", "{}"}}}, messageOf("tool", {"a", "tiny.png"})};
        QCOMPARE(seer.reply(counting(chat, decodings)).size(), 6);
        QCOMPARE(decodings, 1);
    }

    void textThatSpellsAPicturesTokensStaysText() {
        Seer seer(sightedModel("qwen3_vl"));
        const auto placeholders = [&](const std::string& text) {
            seer.session.startChat(Chat{messageOf("user", {text, "tiny.png", text})}, greedy);
            return std::ranges::count(seer.session.progress().prompt, 3);
        };
        QCOMPARE(placeholders("<|image_pad|>\xEF\xBF\xBC"), placeholders("Hello"));
        QCOMPARE(placeholders("Hello"), 80);
    }

    void detailChangesTheCostWhereTheFamilyAllows() {
        const auto tokens = [](const char* model, Detail detail) {
            return ModelFile(sightedModel(model)).info().eyesight.value().costOf({"", 4000, 3000, {}, detail}).tokens;
        };
        QCOMPARE(tokens("gemma3", Detail::Low), tokens("gemma3", Detail::High));
        QCOMPARE(tokens("smolvlm", Detail::Low), 4);
        QCOMPARE(tokens("gemma4", Detail::Standard), 19 * 14);
        QCOMPARE(tokens("qwen35", Detail::Standard), 52 * 39);
        QCOMPARE(tokens("qwen35", Detail::High), 147 * 110);
    }

    void onlyTheModelsOwnProjectorIsTaken() {
        const QTemporaryDir scratch;
        const fs::path folder = scratch.path().toStdString();
        const fs::path model = folder / "Qwen3.5-4B-Q4_K_M.gguf";
        const auto put = [&](const char* family, const char* name) {
            fs::copy(sightedModel(family) / "mmproj-F16.gguf", folder / name);
            return folder / name;
        };
        fs::copy(sightedModel("qwen35") / "model.gguf", model);
        VERIFY_CONTAINS(ModelFile(model).info().blindness, "mmproj");
        put("qwen3_vl", "mmproj-F16.gguf");
        put("gemma3", "mmproj-BF16.gguf");
        writeFile(folder / "mmproj-F32.gguf", "GGUF");
        const fs::path named = put("qwen35", "mmproj-Qwen3.5-9B-F16.gguf");
        Seer blind(model);
        VERIFY_CONTAINS(errorFrom([&] { blind.reply({messageOf("user", {"tiny.png"})}); }), "cannot see pictures");
        QCOMPARE(blind.reply({{"user", "Hello"}}).size(), 6);

        QVERIFY(ModelFile(model, ModelFile::Use::Text, named).info().eyesight);
        VERIFY_CONTAINS(errorFrom([&] { ModelFile(model, ModelFile::Use::Text, folder / "mmproj-F16.gguf"); }),
                        "does not belong");
        VERIFY_CONTAINS(errorFrom([&] { ModelFile(model, ModelFile::Use::Text, model); }), "not an image projector");
        const fs::path own = put("qwen35", "qwen3.5-4b.mmproj-Q8_0.gguf");
        const std::optional<Eyesight> eyesight = ModelFile(model).info().eyesight;
        QCOMPARE(eyesight ? eyesight->path() : fs::path(), own);
    }

    void aQuantisationInTheMiddleOfANameDoesNotHideTheProjector() {
        const QTemporaryDir scratch;
        const fs::path folder = scratch.path().toStdString();
        fs::copy(sightedModel("gemma4") / "model.gguf", folder / "gemma-4-E2B_q4_0-it.gguf");
        fs::copy(sightedModel("gemma4") / "mmproj-F16.gguf", folder / "gemma-4-E2B-it-mmproj.gguf");
        QVERIFY(ModelFile(folder / "gemma-4-E2B_q4_0-it.gguf").info().eyesight);
    }

    void aNamelessProjectorAmongSeveralModelsGoesByItsHeader() {
        const QTemporaryDir scratch;
        const fs::path folder = scratch.path().toStdString();
        fs::copy(sightedModel("qwen35") / "mmproj-F16.gguf", folder);
        std::string bytes = readFile(sightedModel("qwen35") / "model.gguf");
        writeFile(folder / "own.gguf", bytes);
        writeFile(folder / "other.gguf", bytes.replace(bytes.find("Qwen35"), 6, "Other1"));
        QVERIFY(ModelFile(folder / "own.gguf").info().eyesight);
        QVERIFY(!ModelFile(folder / "other.gguf").info().eyesight);
    }

    void ollamasManifestNamesTheProjector() {
        const QTemporaryDir scratch;
        const fs::path folder = scratch.path().toStdString();
        create_directories(folder / "blobs");
        create_directories(folder / "manifests/owner");
        fs::copy(sightedModel("lfm2_vl") / "model.gguf", folder / "blobs/sha256-1");
        fs::copy(sightedModel("lfm2_vl") / "mmproj-F16.gguf", folder / "blobs/sha256-2");
        writeFile(folder / "manifests/owner/broken", "{");
        QVERIFY(!ModelFile(folder / "blobs/sha256-1").info().eyesight);
        writeFile(folder / "manifests/owner/latest",
                  R"({"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:1"},
                                 {"mediaType": "application/vnd.ollama.image.projector", "digest": "sha256:2"}]})");
        QVERIFY(ModelFile(folder / "blobs/sha256-1").info().eyesight);
    }

    void badPicturesAreRefusedByName() {
        Seer seer(sightedModel("gemma4"));
        const auto errorWith = [&](const auto& change) {
            Chat chat{messageOf("user", {"tiny.png"})};
            change(chat[0]);
            return errorFrom([&] { seer.reply(chat); });
        };
        VERIFY_CONTAINS(errorWith([](Message& m) { m.role = "system"; }), "Only a user's");
        VERIFY_CONTAINS(errorWith([](Message& m) { m.pictures[0].place = 1; }), "within its content");
        VERIFY_CONTAINS(errorWith([](Message& m) { m.pictures[0].width = 0; }), "pixels");
        VERIFY_CONTAINS(errorWith([](Message& m) { m.pictures[0].width = 1 << 30; }), "128 million");
        VERIFY_CONTAINS(errorWith([](Message& m) { ++m.pictures[0].width; }), "the size that was given");
        QCOMPARE(errorWith([](Message&) {}), "");
    }
};

QTEST_GUILESS_MAIN(TowersTest)
#include "towers_test.moc"
