#include "app/server/work/dispatcher.h"
#include "tests/app/stepped_window.h"
#include "tests/qml/shown_window.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QSignalSpy>
#include <QTcpSocket>

#include <future>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

/// A window with a model, and the API beside it without HTTP.
struct SteppedApi : SteppedWindow {
    explicit SteppedApi(const QString& model, MemoryProbe probe = freeMemory) : SteppedWindow(std::move(probe)) {
        tasks.load(1, {.path = model.toStdString(), .setup = {.context = 512}});
    }

    std::shared_ptr<server::Ticket> ask(const std::string& model = {}) {
        server::Request request{.messages = {{"user", "From a script"}}, .givenReals = {&Sampling::temperature}};
        request.reply.maxTokens = 100;
        request.reply.sampling.temperature = 0;
        auto ticket = std::make_shared<server::Ticket>(std::move(request), model);
        dispatcher.submit(ticket);
        return ticket;
    }

    struct Made {
        std::string text;
        std::string model;
        bool isDone = false;
        std::optional<server::ApiError> error;
    };

    static Made take(server::Ticket& ticket) {
        const server::Ticket::News news = ticket.take({});
        return {news.replies.front().joined(server::Piece::Kind::Text).text, news.start ? news.start->model : "",
                news.isDone, news.error};
    }

    /// What the ticket has made since the last call, once that is `bytes` long or the ticket has ended.
    static Made follow(server::Ticket& ticket, std::size_t bytes = SIZE_MAX) {
        Made made;
        for (const QDeadlineTimer deadline(patienceMs);
             made.text.size() < bytes && !made.isDone && !made.error && !deadline.hasExpired();) {
            QCoreApplication::processEvents();
            const std::string earlier = made.text;
            made = take(ticket);
            made.text.insert(0, earlier);
        }
        return made;
    }

    server::Dispatcher dispatcher{scheduler};
};

} // namespace

class ApiWindowTest : public QObject, public ShownWindow {
    Q_OBJECT

    ApiController& api() const { return desktop_->api(); }

    GuestSetup guestSetup() const {
        Scheduler& scheduler = desktop_->engine().scheduler();
        const auto setup = std::make_shared<std::promise<GuestSetup>>();
        std::future<GuestSetup> read = setup->get_future();
        scheduler.post([&scheduler, setup] { setup->set_value(scheduler.models().guestSetup()); });
        return read.get();
    }

    /// The status, and the body.
    static std::pair<int, QJsonObject> post(const QString& url, const QByteArray& key = {}) {
        QNetworkAccessManager network;
        network.setProxy(QNetworkProxy::NoProxy);
        QNetworkRequest request(url + "/chat/completions");
        request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
        request.setRawHeader("Authorization", "Bearer " + key);
        QNetworkReply* reply =
            network.post(request, R"({"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 3})");
        if (!QTest::qWaitFor([&] { return reply->isFinished(); }, patienceMs))
            return {-1, {}};
        return {reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt(),
                QJsonDocument::fromJson(reply->readAll()).object()};
    }

    /// It would take minutes.
    void beginStream(QTcpSocket& socket) const {
        const QByteArray body = R"({"prompt": "Hi", "temperature": 0, "stream": true, "ignore_eos": true})";
        socket.setProxy(QNetworkProxy::NoProxy);
        socket.connectToHost(QHostAddress::LocalHost, QUrl(api().url()).port());
        socket.write("POST /v1/completions HTTP/1.1\r\nContent-Length: " + QByteArray::number(body.size()) +
                     "\r\n\r\n" + body);
    }

    /// Cuts a stream short with `interrupt`, once it has some text.
    void interruptStream(const std::function<void()>& interrupt) const {
        QTcpSocket socket;
        beginStream(socket);
        QByteArray received;
        WAIT_UNTIL((received += socket.readAll()).count("data: ") > 2);
        interrupt();
        WAIT_UNTIL(socket.state() == QAbstractSocket::UnconnectedState);
        QVERIFY(!(received + socket.readAll()).contains("[DONE]"));
    }

    void choose(const char* option) const {
        QMetaObject::invokeMethod(item("apiSwitch"), "chosen", Q_ARG(int, option == std::string_view("On") ? 1 : 0));
    }

    void fill(const QString& field, const QString& text) const {
        item(field)->forceActiveFocus();
        enter(text);
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void theSettingsSwitchItOnAndGuardIt() {
        QVERIFY(!api().isEnabled() && api().url().isEmpty());
        api().port()->set(0);
        showSettings("API");
        choose("On");
        QVERIFY(textOf("apiStatus").startsWith("http://127.0.0.1:"));
        VERIFY_MENTIONS(post(api().url()).second["error"].toObject()["message"].toString(), "No model is loaded");
        open(wordsModel());
        QCOMPARE(post(api().url()).second["usage"].toObject()["completion_tokens"], 3);

        // An address kept for documentation, which no computer has.
        fill("Address", "192.0.2.1");
        VERIFY_MENTIONS(textOf("apiStatus"), "needs an API key");
        QVERIFY(api().url().isEmpty());
        api().setAddress({});
        fill("API key", "secret");

        show();
        open(wordsModel());
        const QString url = api().url();
        QCOMPARE(post(url).first, 401);
        QCOMPARE(post(url, "secret").first, 200);
        QCOMPARE(QFile::permissions(home_->filePath(QCoreApplication::applicationName() + "/api.ini")),
                 QFile::ReadOwner | QFile::WriteOwner | QFile::ReadUser | QFile::WriteUser);
        api().setEnabled(false);
        QVERIFY(api().url().isEmpty());
    }

    void switchingOffOrQuittingEndsARequest() {
        words_->patchConfig(R"({"max_position_embeddings": 100000})");
        open(wordsModel());
        settings().context()->set(100'000);
        WAIT_UNTIL(desktop_->models().settled().isFinished());
        api().port()->set(0);
        api().setEnabled(true);
        interruptStream([this] { api().setEnabled(false); });

        api().setEnabled(true);
        QCOMPARE(post(api().url()).first, 200);
        interruptStream([this] { desktop_.reset(); });
    }

    void theSettingsShowTheRequestsWithoutTheirText() {
        words_->patchConfig(R"({"max_position_embeddings": 100000})");
        open(wordsModel());
        settings().context()->set(100'000);
        WAIT_UNTIL(desktop_->models().settled().isFinished());
        api().port()->set(0);
        api().setEnabled(true);
        api().parallel()->set(1);
        showSettings("API");
        QCOMPARE(textOf("apiRequests"), "No request is under way.");

        std::array<QTcpSocket, 2> clients;
        for (QTcpSocket& client : clients)
            beginStream(client);
        const QRegularExpression one(
            R"(\ACompletion · [^·]+ · written [\d,]+ tokens · \d+ s\nCompletion · waiting · \d+ s\z)");
        WAIT_UNTIL(textOf("apiRequests").contains(one));
        api().parallel()->set(2);
        WAIT_UNTIL(textOf("apiRequests").count("written") == 2);
        for (QTcpSocket& client : clients)
            client.abort();
        WAIT_UNTIL(textOf("apiRequests") == "No request is under way.");
    }

    void requestsWaitWhereMemoryIsShort() {
        std::uint64_t room = UINT64_MAX;
        SteppedApi stepped(wordsModel(), [&] { return room; });
        for (const bool isShort : {false, true}) {
            room = isShort ? 0 : UINT64_MAX;
            const auto first = stepped.ask();
            const auto second = stepped.ask();
            std::string text = SteppedApi::follow(*first, 50).text;
            const std::string meanwhile = SteppedApi::take(*second).text;
            QCOMPARE(meanwhile.empty(), isShort);
            text += SteppedApi::follow(*first).text;
            QCOMPARE(meanwhile + SteppedApi::follow(*second).text, text);
        }
    }

    void aGuestAndTheMainModelWriteTogether() {
        ModelCopy guest("llama");
        allowOnlyWords(guest);
        SteppedApi stepped(wordsModel());
        const auto guests = stepped.ask(guest.path());
        SteppedApi::follow(*guests, 1);
        const auto mains = stepped.ask();
        SteppedApi::follow(*mains, 10);
        const SteppedApi::Made meanwhile = SteppedApi::take(*guests);
        QVERIFY(!meanwhile.text.empty() && !meanwhile.isDone);
    }

    void theUsersKernelsHoldWithoutAModel() {
        settings().setBlasOnly(true);
        QCOMPARE(guestSetup().setup.compute, Compute::Blas);
    }

    void aGuestGetsTheContextThatWasChosenForIt() {
        open(tinyModelFile());
        settings().context()->set(300);
        open(wordsModel());
        settings().context()->set(200);
        const GuestSetup guests = guestSetup();
        QCOMPARE(guests.contexts.at(tinyModelFile().toStdString()), 300);
        QCOMPARE(guests.setup.context, 0);
    }

    void theWindowGoesFirstAndKeepsItsCache() {
        SteppedApi stepped(wordsModel());
        const std::string undisturbed = SteppedApi::follow(*stepped.ask()).text;
        QSignalSpy steps(&stepped.tasks, &WindowTasks::token);
        QSignalSpy replies(&stepped.tasks, &WindowTasks::replyFinished);
        const ReplyRequest fromWindow{.messages = {{"user", "From the window"}}, .options = {.maxTokens = 8}};

        const auto ticket = stepped.ask();
        std::string text = SteppedApi::follow(*ticket, 10).text;
        stepped.tasks.reply(2, fromWindow);
        QCoreApplication::processEvents();
        QCOMPARE(steps.size(), 1);
        while (replies.isEmpty()) {
            QCOMPARE(SteppedApi::take(*ticket).text, "");
            QCoreApplication::processEvents();
        }
        QCOMPARE_LT(text.size(), undisturbed.size());
        text += SteppedApi::follow(*ticket).text;
        QCOMPARE(text, undisturbed);

        stepped.tasks.reply(3, fromWindow);
        WAIT_UNTIL(replies.size() == 2);
        QCOMPARE(replies[1][1].value<ReplyResult>().stats.readTokens, 1);
    }

    void aChangeOfModelEndsOnlyTheRunningRequest() {
        SteppedApi stepped(wordsModel());
        stepped.dispatcher.setParallel(1);
        const auto running = stepped.ask();
        const auto waiting = stepped.ask();
        SteppedApi::follow(*running, 10);
        stepped.tasks.load(2, {.path = tinyModelFile().toStdString()});
        QCOMPARE(SteppedApi::follow(*running).error.value_or(server::ApiError(0, "")).status, 503);
        QCOMPARE(SteppedApi::follow(*waiting).model, "model");

        stepped.tasks.unload(3);
        QVERIFY(SteppedApi::follow(*stepped.ask(wordsModel().toStdString())).isDone);
    }

    void aModelThatIsRewrittenFailsOneRequestAndIsLoadedAgain() {
        ModelCopy guest("llama");
        allowOnlyWords(guest);
        SteppedApi stepped(wordsModel());
        for (const ModelCopy* model : {words_.get(), &guest}) {
            const auto running = stepped.ask(model->path());
            SteppedApi::follow(*running, 10);
            QFile file(model->path() / "model.safetensors");
            QVERIFY(file.open(QIODevice::ReadWrite | QIODevice::Unbuffered) && file.write(file.peek(file.size())) > 0);
            const auto error = SteppedApi::follow(*running).error.value_or(server::ApiError(0, ""));
            QCOMPARE(error.status, 503);
            VERIFY_MENTIONS(error.what(), "model.safetensors was changed");
            QVERIFY(SteppedApi::follow(*stepped.ask(model->path())).isDone);
        }
    }

    void aModelThatChangesBetweenRequestsFailsNone() {
        SteppedApi stepped(wordsModel());
        const std::string before = SteppedApi::follow(*stepped.ask()).text;
        const std::filesystem::path weights = words_->path() / "model.safetensors";
        std::filesystem::last_write_time(weights, std::filesystem::last_write_time(weights) - std::chrono::hours(1));
        QCOMPARE(SteppedApi::follow(*stepped.ask()).text, before);

        std::filesystem::resize_file(weights, 0);
        for (int request = 0; request < 2; ++request)
            VERIFY_MENTIONS(SteppedApi::follow(*stepped.ask()).error.value_or(server::ApiError(0, "")).what(),
                            "model.safetensors");
    }

    void aRequestGetsTheFileThatHasReplacedTheWindowsModel() {
        SteppedApi stepped(wordsModel());
        const std::filesystem::path other = words_->path() / "download";
        QVERIFY(QFile(other).open(QIODevice::WriteOnly));
        std::filesystem::rename(other, words_->path() / "model.safetensors");
        VERIFY_MENTIONS(SteppedApi::follow(*stepped.ask()).error.value_or(server::ApiError(0, "")).what(),
                        "model.safetensors was replaced");
    }

    void chatsAreSavedAndFreedBetweenRequests() {
        SteppedApi stepped(wordsModel());
        stepped.models.folder().setPath(home_->filePath("caches").toStdString());
        stepped.dispatcher.setParallel(1);
        const auto first = stepped.ask();
        const auto second = stepped.ask();
        SteppedApi::follow(*first, 10);
        stepped.tasks.reply(2, {.messages = {{"user", "Hi"}}, .options = {.maxTokens = 8}, .chatId = 1});
        QVERIFY(!SteppedApi::follow(*second, 10).isDone);
        QVERIFY(stepped.models.caches()->hasFile(1));
        QVERIFY(stepped.models.caches()->find(1) == nullptr);
    }

    void theWindowTakesTheApisMemoryWhenItIsShort() {
        std::uint64_t room = UINT64_MAX;
        SteppedApi stepped(wordsModel(), [&] { return room; });
        QSignalSpy replies(&stepped.tasks, &WindowTasks::replyFinished);
        QVERIFY(SteppedApi::follow(*stepped.ask(tinyModelFile().toStdString())).isDone);
        for (const int chat : {1, 2}) {
            QVERIFY(stepped.models.hasGuest());
            room = chat == 1 ? UINT64_MAX : 0;
            stepped.tasks.reply(1 + chat, {.messages = {{"user", "Hi"}}, .options = {.maxTokens = 8}, .chatId = chat});
            WAIT_UNTIL(replies.size() == chat);
        }
        QVERIFY(!stepped.models.hasGuest());
    }

    void aGuestWakesNoModelAndGoesWhenIdle() {
        SteppedApi stepped(wordsModel());
        stepped.tasks.setPreferences({.sleepAfter = std::chrono::milliseconds(1)});
        WAIT_UNTIL(stepped.models.isAsleep());
        QVERIFY(SteppedApi::follow(*stepped.ask(tinyModelFile().toStdString())).isDone);
        QVERIFY(stepped.models.isAsleep());

        stepped.tasks.unload(2);
        QVERIFY(SteppedApi::follow(*stepped.ask(tinyModelFile().toStdString())).isDone);
        WAIT_UNTIL(!stepped.models.hasGuest());
    }

    void aRequestWakesAnIdleModel() {
        SteppedApi stepped(wordsModel());
        stepped.tasks.setPreferences({.sleepAfter = std::chrono::milliseconds(1)});
        for (int round = 0; round < 2; ++round) {
            WAIT_UNTIL(stepped.models.isAsleep());
            QVERIFY(SteppedApi::follow(*stepped.ask()).isDone);
        }
    }
};

QTEST_MAIN(ApiWindowTest)
#include "api_window_test.moc"
