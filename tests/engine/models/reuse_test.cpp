#include "engine/cache/cache.h"
#include "engine/cpu/cpu_device.h"
#include "tests/engine/models/conversation.h"
#include "tests/support/test_data.h"

#include <QTest>

#include <random>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

/// Opens the thinking itself, and leaves it out of earlier replies.
constexpr const char* thinkingTemplate =
    "{{ strftime_now('%d %B %Y') }}"
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n{% endif %}";

int tokensIn(const Conversation& talk, std::string_view text) {
    return static_cast<int>(talk.tokenizer.encode(text).size());
}

int generationPrompt(const Conversation& talk) {
    return 1 + tokensIn(talk, "assistant\n<think>\n");
}

} // namespace

class ReuseTest : public QObject {
    Q_OBJECT

    /// Leaves only the file of what the session held.
    bool restart(Conversation& talk) const {
        saveWhole(talk.session, file_);
        talk.session.clear();
        talk.session.evaluate(std::vector<Token>(150, 5), Session::Logits::None);
        return talk.session.restore(file_);
    }

    QTemporaryDir folder_;
    const fs::path file_ = folder_.filePath("chat.cache").toStdString();

private slots:
    void init() { fs::remove(file_); }

    void onlyTheChangedTailIsRead_data() { addEachKindOfCache(); }

    /// With a template that prints the date and drops earlier thinking, and a restart before each step.
    void onlyTheChangedTailIsRead() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        talk.chat = {.now = talk.chat.now - std::chrono::hours(24), .templateSource = thinkingTemplate};
        talk.options.maxTokens = 150;
        talk.messages = {{"user", digits(60)}};
        talk.reply();

        for (int turn = 0; turn < 3; ++turn) {
            const int unchanged = talk.promptTokens() - generationPrompt(talk);
            QVERIFY(restart(talk));
            talk.messages.insert(talk.messages.end(), {{"assistant", "Nine"}, {"user", "Thanks"}});
            const FinishedReply first = talk.reply();
            QCOMPARE_GE(talk.progress().reusedTokens, unchanged);
            QCOMPARE(talk.progress().prompt, talk.wholePrompt());
            QCOMPARE_LT(talk.errorAgainstColdRead(first), exactTolerance);

            QVERIFY(restart(talk));
            const FinishedReply regenerated = talk.reply();
            QCOMPARE_LE(talk.progress().readTokens, generationPrompt(talk));
            QCOMPARE(regenerated.tokens, first.tokens);
            QCOMPARE(talk.progress().prompt, talk.wholePrompt());
            QCOMPARE_LT(talk.errorAgainstColdRead(regenerated), exactTolerance);

            QVERIFY(restart(talk));
            talk.messages.back().content = "Thank you";
            const FinishedReply edited = talk.reply();
            QCOMPARE_GE(talk.progress().reusedTokens, unchanged);
            QCOMPARE(talk.progress().prompt, talk.wholePrompt());
            QCOMPARE_LT(talk.errorAgainstColdRead(edited), exactTolerance);
        }
    }

    void aRestoredCacheActsAsTheOneThatWasSaved_data() { addEachKindOfCache(); }

    void aRestoredCacheActsAsTheOneThatWasSaved() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        std::mt19937 random(context);
        auto& messages = talk.messages = {{"system", "Be brief."}};
        for (unsigned turn = 0; turn < 9; ++turn)
            messages.push_back({turn % 2 == 0 ? "user" : "assistant", digits(20, turn)});
        for (int turn = 0; turn < 25; ++turn) {
            saveWhole(talk.session, file_);
            Session restored(talk.engine, {.context = context, .batch = 16, .cache = CacheType::F32});
            QVERIFY(restored.restore(file_));

            talk.options.maxTokens = static_cast<int>(1 + random() % 60);
            const PromptSize size = talk.session.measureChat(messages, talk.chat);
            const FinishedReply reply = talk.reply();
            QCOMPARE(size.tokens, talk.promptTokens());
            QCOMPARE(size.unreadTokens, talk.progress().readTokens);
            restored.startChat(messages, talk.options, talk.chat);
            QCOMPARE(restored.progress().prompt, talk.progress().prompt);
            QCOMPARE(restored.progress().reusedTokens, talk.progress().reusedTokens);
            QCOMPARE(finishReply(restored).tokens, reply.tokens);
            const std::vector<Token> probe{11, 47};
            VERIFY_CLOSE(logitsOf(restored, probe), logitsOf(talk.session, probe));

            if (const auto action = random() % 4; action < 2)
                messages.insert(messages.end(), {{"assistant", reply.text}, {"user", digits(20, random())}});
            else if (action == 2)
                messages[messages.size() - 1 - random() % 4].content += "7";
        }
    }

    void theFileIsPrivateAndGrowsByAppending() {
        Conversation talk("llama", 2048, 16, allowOnlyWords);
        talk.ask(digits(1000));
        saveWhole(talk.session, file_);
        if (!isWindows())
            QCOMPARE(fs::status(file_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        const std::string before = readFile(file_);
        saveWhole(talk.session, file_);
        QVERIFY(readFile(file_) == before);

        talk.ask("more");
        saveWhole(talk.session, file_);
        const std::string after = readFile(file_);
        constexpr std::size_t header = 64;
        QVERIFY(after.substr(header).starts_with(before.substr(header)));
        QCOMPARE_LT(after.size(), before.size() * 5 / 4);
    }

    void aWrappedCacheIsCompactedAndKeptWithinItsLimit() {
        Conversation talk("llama", 256, 16);
        const fs::path fresh = file_.string() + ".fresh";
        const fs::path limited = file_.string() + ".limited";
        for (unsigned turn = 0; turn < 40; ++turn) {
            talk.session.evaluate(talk.tokenizer.encode(digits(100, turn)), Session::Logits::None);
            fs::remove(fresh);
            saveWhole(talk.session, fresh);
            saveWhole(talk.session, file_);
            QCOMPARE_LE(fs::file_size(file_), 3 * fs::file_size(fresh));
            saveWhole(talk.session, limited, fs::file_size(fresh) + 1000);
            QCOMPARE_LE(fs::file_size(limited), fs::file_size(fresh) + 1000);
        }
        VERIFY_CONTAINS(errorFrom([&] { talk.session.save(limited, 1000); }), "may take only 1 kB");
        const std::vector<Token> probe{11, 47};
        const std::vector<Row> expected = logitsOf(talk.session, probe);
        for (const fs::path& file : {file_, limited}) {
            QVERIFY(talk.session.restore(file));
            QCOMPARE(logitsOf(talk.session, probe), expected);
        }
    }

    void aSaveStartsOverWhenTheCacheChangesUnderIt() {
        // The tiny models' caches are saved in one step.
        SKIP_WITHOUT_REAL_MODEL();
        Engine engine(ModelFile(realModel()), {.threads = 1});
        Session session(engine, {.context = 512, .cache = CacheType::F32});
        std::vector<Token> tokens(200, 100);
        session.evaluate(tokens, Session::Logits::None);
        QVERIFY(!session.save(file_));
        tokens[195] = 200;
        session.startCompletion(tokens, {.maxTokens = 1});
        finishReply(session);
        saveWhole(session, file_);

        Session restored(engine, {.context = 512, .cache = CacheType::F32});
        QVERIFY(restored.restore(file_));
        const std::vector<Token> probe{11, 47};
        QCOMPARE(logitsOf(restored, probe), logitsOf(session, probe));
    }

    void aStaleFileIsRefused() {
        Conversation talk("llama", 256, 16);
        talk.ask("hello");
        const auto isTakenBy = [&](const LoadOptions& load, const SessionOptions& options) {
            saveWhole(talk.session, file_);
            Engine engine(ModelFile(talk.copy.path()), load);
            Session session(engine, options);
            return session.restore(file_) || session.usedTokens() > 0;
        };
        const LoadOptions exact{.compute = Compute::Blas};
        const SessionOptions same{.context = 256, .batch = 16, .cache = CacheType::F32};
        QVERIFY(isTakenBy(exact, same));
        QVERIFY(!isTakenBy(exact, {.context = 255, .batch = 16, .cache = CacheType::F32}));
        QVERIFY(!isTakenBy(exact, {.context = 256, .batch = 128, .cache = CacheType::F32}));
        QVERIFY(!isTakenBy(exact, {.context = 256, .batch = 16}));
        QVERIFY(!isTakenBy({.compute = Compute::Blas, .quantize = Quantization::Q8_0}, same));

        // There, a file in use cannot be touched.
        if (isWindows())
            return;
        const auto touch = [&](const char* name, int seconds) {
            const fs::path file = talk.copy.path() / name;
            fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(seconds));
        };
        for (const char* name : {"config.json", "model.safetensors"}) {
            touch(name, 1);
            QVERIFY(!isTakenBy(exact, same));
            touch(name, -1);
        }
    }

    void aDamagedFileIsRefusedAndMendedBySaving() {
        Conversation talk("qwen35", 96, 16);
        talk.messages = {{"user", digits(60)}};
        talk.options.maxTokens = 100;
        const FinishedReply expected = talk.reply();
        saveWhole(talk.session, file_);
        const std::string whole = readFile(file_);
        Session intact(talk.engine, {.context = 96, .batch = 16, .cache = CacheType::F32});
        QVERIFY(intact.restore(file_));

        std::vector<std::size_t> places{whole.size() - 1};
        for (std::size_t place = 0; place < whole.size(); place += place < 64 ? 1 : whole.size() / 100)
            places.push_back(place);
        for (const std::size_t place : places) {
            std::string flipped = whole;
            flipped[place] ^= 0x40;
            for (const std::string& damaged : {flipped, whole.substr(0, place)}) {
                writeFile(file_, damaged);
                QVERIFY2(!talk.session.restore(file_), std::to_string(place).c_str());
                QCOMPARE(talk.session.usedTokens(), 0);
                saveWhole(intact, file_);
                QVERIFY2(talk.session.restore(file_), std::to_string(place).c_str());
            }
        }
        writeFile(file_, whole.substr(0, whole.size() / 2));
        QVERIFY(!talk.session.restore(file_));
        QCOMPARE(talk.reply().tokens, expected.tokens);
        QCOMPARE(talk.progress().reusedTokens, 0);
    }

    void restoringLeavesAnotherFileAlone() {
        Conversation talk("llama", 256, 16);
        const std::string notes = digits(500);
        writeFile(file_, notes);
        QVERIFY(!talk.session.restore(file_));
        QCOMPARE(readFile(file_), notes);
        VERIFY_CONTAINS(errorFrom([&] { talk.session.restore(file_.parent_path()); }),
                        isWindows() ? "denied" : "Is a directory");
    }

    void sendReadsLittleAfterReadingAhead_data() { addEachKindOfCache(); }

    void sendReadsLittleAfterReadingAhead() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        const int closingTokens = 2 + tokensIn(talk, "\n") + tokensIn(talk, "assistant\n");
        const auto readAhead = [&](const std::string& draft) {
            talk.messages.back().content = draft;
            talk.session.startReadingAhead(talk.messages, talk.chat);
            return finishReply(talk.session).tokens.empty() ? talk.progress().readTokens : -1;
        };
        talk.ask("hello");
        talk.messages.push_back({"user", ""});
        const std::string pasted = digits(context < 1000 ? 50 : 700);
        QCOMPARE_GE(readAhead(pasted), std::ssize(pasted) - 8);
        QCOMPARE(readAhead(pasted), 0);
        QCOMPARE(readAhead(pasted + "0123456789012345"), 16);
        // Deleting what has been read does not cost all of a long text.
        QCOMPARE_LE(readAhead(pasted + "9"), 256 + 64);

        const FinishedReply reply = talk.reply();
        QCOMPARE_LE(talk.progress().readTokens, closingTokens + 8);
        // As text, since the first reply keeps the model's own tokens.
        QCOMPARE(talk.spell(talk.progress().prompt), talk.spell(talk.wholePrompt()));
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }

    void measuringAChatLeavesTheCacheAlone() {
        Conversation talk("qwen35", 96, 16);
        talk.messages = {{"system", digits(10)}, {"user", digits(40)}};
        talk.options.maxTokens = 100;
        talk.reply();
        const std::vector<Message> other{{"system", digits(20)}, {"user", "Why?"}};
        const PromptSize size = talk.session.measureChat(other, talk.chat);
        talk.reply();
        QCOMPARE_LE(talk.progress().readTokens, generationPrompt(talk));

        talk.messages = other;
        talk.reply();
        QCOMPARE(size.unreadTokens, talk.progress().readTokens);
    }

    void aLongDraftKeepsTheChatsSnapshots() {
        Conversation talk("qwen35", 4096, 16);
        talk.ask("hello");
        talk.messages.push_back({"user", ""});
        for (unsigned paste = 0; paste < Cache::maxSnapshots + 2; ++paste) {
            talk.messages.back().content += digits(256, paste);
            talk.session.startReadingAhead(talk.messages, talk.chat);
            finishReply(talk.session);
            QVERIFY(restart(talk));
        }
        talk.messages.resize(1);
        const FinishedReply regenerated = talk.reply();
        QCOMPARE_GT(talk.progress().reusedTokens, 0);
        QCOMPARE_LT(talk.errorAgainstColdRead(regenerated), exactTolerance);
    }

    void evenTheLastSnapshotKeepsToTheBudget() {
        const std::array<CacheShape, 1> layers{KeyValueShape{.heads = 1, .keyWidth = 16, .valueWidth = 16}};
        CacheOptions options{.capacity = 1024, .batch = 64, .type = WeightType::F16};
        options.snapshotBytes = cacheBytes(layers, options) / 2;
        CpuDevice device(blasKernels(), 1);
        std::vector<std::unique_ptr<CacheStore>> stores;
        stores.push_back(device.makeCache(layers.front(), options));
        Cache cache(layers, options, std::move(stores));
        const auto readUntil = [&](std::size_t length) {
            while (cache.length() < length)
                cache.commit(cache.stage(options.batch).size());
        };
        readUntil(2048);
        cache.takeSnapshot(2048);
        readUntil(2048 + 128);
        cache.makeSnapshotsProvisional(true);
        cache.takeSnapshot(2048 + 128);
        readUntil(2048 + 448);
        QCOMPARE(cache.reachable(2048 + 128), 2048U);
        readUntil(4096);
        QCOMPARE(cache.reachable(2048 + 128), 0U);
        // The ring's own pages are all that is left.
        QCOMPARE(cache.blocks(BlockUse::Saving).size(), (1024 + 64) / pageSlots);
    }
};

QTEST_APPLESS_MAIN(ReuseTest)
#include "reuse_test.moc"
