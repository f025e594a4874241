#include "tests/app/fixtures.h"
#include "tests/app/stepped_window.h"
#include "tests/engine/models/conversation.h"
#include "tests/support/seeds.h"

#include <spdlog/spdlog.h>

#include <cmath>
#include <random>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

/// How far a token's odds are from those of a row of logits, as a share of the largest logit.
double errorOf(const TokenChoice& choice, const Row& logits) {
    double total = 0;
    double largest = 0;
    for (const double logit : logits) {
        total += std::exp(logit);
        largest = std::max(largest, std::abs(logit));
    }
    return std::abs(std::log(choice.probability) - (logits.at(choice.token) - std::log(total))) / largest;
}

} // namespace

/// The chats' caches, in memory and on the disk, with the scheduler on the test's own thread.
class CachesTest : public QObject {
    Q_OBJECT

    std::unique_ptr<SteppedWindow> window_;
    std::mt19937 random_;
    std::map<qint64, std::vector<Message>> chats_;
    qint64 shown_ = 0;
    RequestId lastRequest_ = 0;
    int reusedTokens_ = 0;

    std::string someText() { return digits(1 + random_() % 50, random_()); }

    /// Background work gets any number of steps before the user's next action.
    void pause() {
        for (auto steps = random_() % 8; steps > 0; --steps)
            QCoreApplication::processEvents();
    }

    void show(qint64 chat) {
        chats_.try_emplace(chat, std::vector<Message>{{"system", "Be brief."}});
        window_->tasks.showChat(shown_ = chat);
    }

    /// Answers the chat in view, at times with Stop pressed after some steps, and compares the odds of each token
    /// with those of a new session that reads the same tokens.
    void answer() {
        std::vector<Message>& messages = chats_[shown_];
        const QObject context;
        std::stop_source stop;
        auto stepsToStop = random_() % 3 == 0 ? random_() % 12 : SIZE_MAX;
        Message reply{"assistant", ""};
        QList<RatedToken> rated;
        connect(&window_->tasks, &WindowTasks::token, &context, [&](RequestId /*id*/, const TokenEvent& event) {
            reply.content += textIn(event.parts).toStdString();
            if (event.rated)
                rated << *event.rated;
            if (stepsToStop-- == 0)
                stop.request_stop();
        });
        std::optional<ReplyResult> result;
        connect(&window_->tasks, &WindowTasks::replyFinished, &context,
                [&](RequestId /*id*/, const ReplyResult& ended) { result = ended; });
        const ReplyOptions options{.sampling = {.seed = random_()},
                                   .maxTokens = static_cast<int>(1 + random_() % 40),
                                   .ignoreEnd = true,
                                   .alternatives = 5};
        window_->tasks.reply(++lastRequest_,
                             {.messages = messages, .options = options, .stop = stop.get_token(), .chatId = shown_});
        while (!result)
            QCoreApplication::processEvents();
        QCOMPARE(result->error, "");

        const Session& warm = *window_->models.caches()->find(shown_);
        const ReplyProgress& progress = warm.progress();
        const std::string seen = warm.spell(progress.prompt);
        QVERIFY2(progress.forgottenTokens == 0 ? seen == chatMl(messages) : seen.ends_with(chatMl({messages.back()})),
                 seen.c_str());
        reusedTokens_ += progress.reusedTokens;
        messages.push_back(reply);

        Session cold(window_->models.main()->engine(),
                     {.context = warm.capacity(), .cache = CacheType::F32, .sinks = warm.pinnedTokens()});
        std::vector<Token> unread = progress.prompt;
        for (const RatedToken& token : std::as_const(rated)) {
            const Row logits = logitsOf(cold, unread).back();
            for (const TokenChoice& choice : token.choices())
                QCOMPARE_LT(errorOf(choice, logits), exactTolerance);
            unread = {token.chosen.token};
        }
    }

    void send() {
        std::vector<Message>& messages = chats_[shown_];
        messages.push_back({"user", someText()});
        if (random_() % 2 == 0) {
            window_->tasks.readAhead({shown_, messages});
            pause();
            messages.back().content = messages.back().content.substr(0, random_() % 50) + someText();
        }
        answer();
    }

    /// An edit of a question is answered, and with no change it is Regenerate.
    void edit() {
        std::vector<Message>& messages = chats_[shown_];
        messages.resize(1 + random_() % messages.size());
        if (random_() % 3 != 0)
            messages.back().content = someText();
        if (messages.back().role == "user")
            answer();
    }

private slots:
    void initTestCase() { spdlog::set_level(spdlog::level::warn); }
    void cleanup() { window_.reset(); }

    void anySequenceOfActionsEqualsAColdRead_data() {
        QTest::addColumn<unsigned>("seed");
        QTest::addColumn<std::string>("model");
        QTest::addColumn<int>("context");
        for (const std::string model : {"qwen3", "gemma3_text", "deepseek_v3", "qwen35", "lfm2"}) {
            addSeededRows(2, model, [&](QTestData& row) { row << model << 1024; });
            addSeededRows(2, model + ", wrapped", [&](QTestData& row) { row << model << 96; });
        }
    }

    void anySequenceOfActionsEqualsAColdRead() {
        QFETCH(unsigned, seed);
        QFETCH(std::string, model);
        QFETCH(int, context);
        const ModelCopy own(model);
        own.addTokenizer();
        const std::array models{own.path(), tinyModel("llama")};
        const QTemporaryDir folder;
        const ModelSetup setup{.compute = Compute::Blas, .context = context, .cache = CacheType::F32};
        window_ = std::make_unique<SteppedWindow>();
        window_->tasks.setThreads({1, 1});
        window_->tasks.setPreferences({.readAheadOnBattery = true});
        window_->models.folder().setPath(folder.path().toStdString());
        window_->tasks.load(++lastRequest_, {models[0], setup});
        random_.seed(seed);
        chats_.clear();
        reusedTokens_ = 0;
        qint64 newestChat = 1;
        show(newestChat);

        for (int action = 0; action < 60 && !QTest::currentTestFailed(); ++action) {
            if (const auto kind = random_() % 20; kind < 8) {
                send();
            } else if (kind < 12) {
                edit();
            } else if (kind < 16) {
                show(chats_.size() < 3 ? ++newestChat
                                       : std::next(chats_.begin(), static_cast<int>(random_() % chats_.size()))->first);
            } else if (kind < 18) {
                window_->tasks.load(++lastRequest_, {models[random_() % 3 / 2], setup});
            } else {
                window_->tasks.forgetChat(shown_);
                chats_.erase(shown_);
                show(++newestChat);
            }
            pause();
        }
        window_->tasks.unload(++lastRequest_);
        QCOMPARE_GT(reusedTokens_, 0);
    }
};

QTEST_GUILESS_MAIN(CachesTest)
#include "caches_test.moc"
