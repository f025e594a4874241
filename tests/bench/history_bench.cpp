// history_bench [CHATS]: makes ZIPs like ChatGPT's, of 3,000 conversations and of a tenth as many, and has another
// process import each, import it again and export everything. Then it kills an import half-way. Fails if that leaves a
// damaged database or a part of a chat, or if a second import does not complete it.

#include "app/history/transfers.h"
#include "app/history/zip_writer.h"
#include "app/store/chat_store.h"
#include "engine/base/fail.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>
#include <QRandomGenerator>
#include <QSqlDatabase>
#include <QTemporaryDir>

using namespace parlor;
using namespace parlor::app;

namespace {

/// Twenty in a line, and another version of the last.
constexpr int messagesInChat = 21;

QString madeUpText(QRandomGenerator& random, int words) {
    QStringList text;
    for (int word = 0; word < words; ++word)
        text << QString::number(2000 + random.bounded(1 + random.bounded(30'000)), 36) + "ing";
    return text.join(u' ');
}

QByteArray madeUpChat(int number) {
    QRandomGenerator random(number);
    const qint64 start = 1'680'000'000 + qint64{number} * 20'000;
    QJsonObject mapping;
    for (int place = 0; place < messagesInChat; ++place) {
        const int depth = std::min(place, messagesInChat - 2);
        const bool isReply = depth % 2 == 1;
        const QJsonObject content{{"content_type", "text"},
                                  {"parts", QJsonArray{madeUpText(random, isReply ? 280 : 30)}}};
        const QJsonObject message{{"author", QJsonObject{{"role", isReply ? "assistant" : "user"}}},
                                  {"create_time", start + place},
                                  {"content", content},
                                  {"metadata", QJsonObject{{"model_slug", "gpt-4o"}}}};
        mapping[QString::number(place)] =
            QJsonObject{{"message", message}, {"parent", depth > 0 ? QString::number(depth - 1) : QJsonValue()}};
    }
    return QJsonDocument(
               QJsonObject{{"id", QString::number(number)}, {"title", madeUpText(random, 4)}, {"mapping", mapping}})
        .toJson(QJsonDocument::Compact);
}

QString madeUpExport(const QTemporaryDir& folder, int chats) {
    QByteArrayList items;
    for (int number = 0; number < chats; ++number)
        items << madeUpChat(number);
    const QByteArray json = '[' + items.join(',') + ']';
    QString path = folder.filePath(QString("%1.zip").arg(chats));
    writeZip(path, {"conversations.json"}, [&](qsizetype) { return QByteArray(json); });
    fmt::print("{} conversations: {} MB of JSON\n", chats, json.size() / 1'000'000);
    return path;
}

int peakMegabytes() {
    QFile status("/proc/self/status");
    if (!status.open(QIODevice::ReadOnly))
        fail("This system has no /proc.");
    const QByteArrayList words = status.readAll().simplified().split(' ');
    return words.value(words.indexOf("VmHWM:") + 1).toInt() / 1024;
}

/// Says "half" when it is half done, and ends with a line of figures.
int transfer(const QString& action, const QString& database, const QString& file) {
    ChatStore store(database);
    Transfers transfers(store);
    QList<double> shares;
    QObject::connect(&transfers, &Transfers::progressChanged, [&] {
        if (transfers.progress() <= shares.value(shares.size() - 1))
            return;
        if (transfers.progress() >= 0.5 && shares.value(shares.size() - 1) < 0.5) {
            fmt::print("half\n");
            std::fflush(stdout);
        }
        shares << transfers.progress();
    });
    QElapsedTimer clock;
    clock.start();
    qint64 lastTick = 0;
    qint64 longestPause = 0;
    QTimer ticks;
    ticks.setTimerType(Qt::PreciseTimer);
    ticks.callOnTimeout([&] {
        longestPause = std::max(longestPause, clock.elapsed() - lastTick);
        lastTick = clock.elapsed();
    });
    ticks.start(2);
    if (action == "export")
        transfers.exportAll(file);
    else
        transfers.importFrom(file);
    QObject::connect(&transfers, &Transfers::busyChanged, &QCoreApplication::quit);
    QCoreApplication::exec();
    fmt::print("{:.1f} s, peak {} MB, {} steps of progress, longest pause {} ms. {}\n",
               static_cast<double>(clock.elapsed()) / 1000, peakMegabytes(), shares.size(), longestPause,
               (transfers.problem() + transfers.report()).toStdString());
    return transfers.problem().isEmpty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

void measure(const char* label, const QStringList& arguments) {
    QProcess process;
    process.start(QCoreApplication::applicationFilePath(), arguments);
    process.waitForFinished(-1);
    fmt::print("  {}: {}", label, process.readAll().replace("half\n", "").toStdString());
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
        fail("That failed.");
}

/// Asks SQLite itself, and returns the number of chats.
int checkWhole(const QString& file) {
    QSqlDatabase database =
        QSqlDatabase::addDatabase("QSQLITE", QString::number(QRandomGenerator::global()->generate()));
    database.setDatabaseName(file);
    if (!database.open())
        fail("The database does not open.");
    const auto ask = [&](const QString& statement) {
        QSqlQuery answer(statement, database);
        return answer.next() ? answer.value(0).toString() : "no answer";
    };
    const QString integrity = ask("PRAGMA integrity_check");
    const int chats = ask("SELECT count(*) FROM chats").toInt();
    const int whole = ask(QString("SELECT count(*) FROM chats WHERE leaf IN (SELECT id FROM messages) AND "
                                  "(SELECT count(*) FROM parts WHERE chat = chats.id AND kind = 'text') = %1")
                              .arg(messagesInChat))
                          .toInt();
    const int messages = ask("SELECT count(*) FROM messages").toInt();
    database.close();
    fmt::print("  integrity_check: {}; {} chats, {} whole, {} messages\n", integrity.toStdString(), chats, whole,
               messages);
    if (integrity != "ok" || whole != chats || messages != chats * messagesInChat)
        fail("The database is not whole.");
    return chats;
}

void killHalfWay(const QString& database, const QString& file, int chats) {
    fmt::print("Killed half-way:\n");
    QProcess process;
    process.start(QCoreApplication::applicationFilePath(), {"import", database, file});
    process.waitForReadyRead(-1);
    process.kill();
    process.waitForFinished();
    if (const int kept = checkWhole(database); kept == 0 || kept == chats)
        fail("The kill did not come in the middle. Try more chats.");
    measure("import again", {"import", database, file});
    if (checkWhole(database) != chats)
        fail("The second import did not complete it.");
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.size() == 4)
        return transfer(arguments[1], arguments[2], arguments[3]);
    const int most = arguments.value(1, "3000").toInt();
    if (most < 10)
        fail("Usage: history_bench [CHATS]");

    const QTemporaryDir folder;
    QString file;
    for (const int chats : {most / 10, most}) {
        file = madeUpExport(folder, chats);
        const QString archive = file + ".archive.zip";
        measure("import", {"import", file + ".sqlite", file});
        measure("import again", {"import", file + ".sqlite", file});
        measure("export", {"export", file + ".sqlite", archive});
        measure("import of that archive", {"import", archive + ".sqlite", archive});
        if (checkWhole(archive + ".sqlite") != chats)
            fail("The archive lacks chats.");
    }
    killHalfWay(folder.filePath("killed.sqlite"), file, most);
    return EXIT_SUCCESS;
} catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
}
