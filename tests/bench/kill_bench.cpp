// kill_bench MODEL KILLS [SEED]: starts the window's own objects in another process, which chats without a pause, and
// kills it at random moments. After each kill, what that process reported is compared with the database. Fails if a
// sent message is lost, or more than a second of a reply.

#include "app/chat/chat.h"
#include "app/controllers/model_controller.h"
#include "app/inference/engine_thread.h"
#include "app/search/indexer.h"
#include "app/settings/settings.h"
#include "app/store/chat_store.h"
#include "engine/base/fail.h"

#include <QCoreApplication>
#include <QJsonDocument>
#include <QProcess>
#include <QRandomGenerator>
#include <QTemporaryDir>

#include <spdlog/spdlog.h>

using namespace parlor;
using namespace parlor::app;

namespace {

constexpr int longestLifeMs = 3000;
constexpr int mostLossMs = 1000;

/// The same clock in both processes.
qint64 now() {
    return QDeadlineTimer::current().deadline();
}

void report(const QJsonObject& event) {
    fmt::print("{}\n", QJsonDocument(event).toJson(QJsonDocument::Compact).toStdString());
    std::fflush(stdout);
}

int chatUntilKilled(const QString& model, const QString& folder) {
    ChatStore store(folder + "/chats.sqlite");
    Settings settings(folder + "/settings.ini", store);
    EngineThread engine;
    ModelController models(engine, settings);
    Indexer indexer([] { return false; });
    ToolServers servers({}, {});
    Chat chat(engine, models, settings, store, indexer, servers);
    settings.threads()->set(1);
    models.open(model);

    QObject::connect(&engine, &EngineThread::token, &chat, [](RequestId, const TokenEvent& event) {
        if (!textIn(event.parts).isEmpty())
            report({{"token", textIn(event.parts)}, {"time", now()}});
    });
    const auto sendNext = [&] {
        if (chat.isReplying())
            return;
        QRandomGenerator& random = *QRandomGenerator::global();
        const QString text = QString("Tell a long story about ship %1.").arg(random.bounded(1000));
        chat.values()->replyLimit()->set(random.bounded(2) == 0 ? 5 : 400);
        chat.setAttachments({{"ship.txt", text}});
        chat.setUnsentText(text);
        chat.send();
        report({{"sent", text}, {"chat", chat.id()}, {"reply", chat.messages()->messages().last().id}});
    };
    QObject::connect(&chat, &Chat::replyingChanged, &chat, sendNext, Qt::QueuedConnection);
    sendNext();
    return QCoreApplication::exec();
}

/// A message that was reported as sent, and the tokens that the engine gave for it.
struct Exchange {
    ChatId chat = 0;
    MessageId reply = 0;
    QString question;
    QString answer = {};
    QList<qint64> times = {}; ///< Of each of the answer's characters.
    qint64 killed = 0;
};

QList<Exchange> liveAndDie(const QString& model, const QString& folder, int lifeMs) {
    QProcess writer;
    writer.start(QCoreApplication::applicationFilePath(), {model, "--chat-in", folder});
    if (!writer.waitForStarted() || writer.waitForFinished(lifeMs))
        fail("The writer ended by itself: {}", writer.readAllStandardError().toStdString());
    writer.kill();
    const qint64 killed = now();
    writer.waitForFinished();

    QList<Exchange> exchanges;
    while (writer.canReadLine()) {
        const QJsonObject event = QJsonDocument::fromJson(writer.readLine()).object();
        if (event.contains("sent")) {
            exchanges << Exchange{event["chat"].toInteger(), event["reply"].toInteger(), event["sent"].toString()};
            exchanges.last().killed = killed;
        } else {
            Exchange& last = exchanges.last();
            last.answer += event["token"].toString();
            last.times.resize(last.answer.size(), event["time"].toInteger());
        }
    }
    return exchanges;
}

/// How long before the kill the first unsaved character was made.
qint64 lossOf(ChatStore& store, const Exchange& exchange) {
    auto chat = store.load(exchange.chat);
    if (!chat || !chat->contains(exchange.reply))
        fail("A sent message was lost.");
    const ChatMessage& reply = chat->at(exchange.reply);
    const ChatMessage& question = chat->at(reply.parent);
    if (question.text() != exchange.question || question.attachments().value(0).text != exchange.question)
        fail("A sent message has changed.");
    if (reply.isPending() || !(exchange.answer.startsWith(reply.text()) || reply.text().startsWith(exchange.answer)))
        fail("A reply is not as it was written.");
    return exchange.killed - exchange.times.value(reply.text().size(), exchange.killed);
}

void killRepeatedly(const QString& model, int kills, quint32 seed) {
    const QTemporaryDir folder;
    const QString file = folder.filePath("chats.sqlite");
    QRandomGenerator random(seed);
    QList<Exchange> all;
    qint64 worstLoss = 0;
    int midReply = 0;
    int lateInReply = 0;
    for (int kill = 0; kill < kills; ++kill) {
        const QList<Exchange> latest = liveAndDie(model, folder.path(), random.bounded(longestLifeMs));
        if (const Exchange last = latest.value(latest.size() - 1); !last.times.isEmpty()) {
            ++midReply;
            lateInReply += last.killed - last.times.first() > mostLossMs ? 1 : 0;
        }
        all += latest;
        ChatStore store(file);
        if (const QString problem = store.database().openingProblem(); !problem.isEmpty())
            fail("{}", problem.toStdString());
        for (const Exchange& exchange : std::as_const(all))
            worstLoss = std::max(worstLoss, lossOf(store, exchange));
    }
    ChatDatabase database(file);
    QSqlQuery check = database.run("PRAGMA integrity_check");
    if (!check.next() || check.value(0).toString() != "ok")
        fail("The database is damaged.");
    fmt::print(
        "{} kills, {} of them in mid-reply and {} over a second into it. {} messages sent, and none lost. At most "
        "{} ms of a reply lost.\n",
        kills, midReply, lateInReply, all.size(), worstLoss);
    if (worstLoss > mostLossMs)
        fail("That is more than a second.");
}

} // namespace

int main(int argc, char** argv) try {
    prepareProcess(argv);
    const QCoreApplication application(argc, argv);
    spdlog::set_level(spdlog::level::off);
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.value(2) == "--chat-in")
        return chatUntilKilled(arguments[1], arguments.value(3));
    if (arguments.value(2).toInt() < 1)
        fail("Usage: kill_bench MODEL KILLS [SEED]");
    killRepeatedly(arguments[1], arguments[2].toInt(), arguments.value(3).toUInt());
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
}
