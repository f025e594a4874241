// growth_bench MODEL prompt|chat|chats|library SIZE: times the window, off screen, on a prompt of so many words, a chat
// of so many messages, so many chats, or a library of so many links to MODEL. Each time ends with a drawn frame.

#include "app/desktop/desktop.h"
#include "app/history/chat_files.h"
#include "tests/bench/window_support.h"

#include <QDir>
#include <QGuiApplication>
#include <QQuickWindow>
#include <QTemporaryDir>

#include <spdlog/spdlog.h>

#include <sys/resource.h>

using namespace parlor::app;
using namespace parlor::bench;

namespace {

Conversation chatOf(int messages, Writer& writer) {
    Conversation chat;
    for (int id = 1; id <= messages; ++id)
        chat.add({id,
                  id - 1,
                  id % 2 == 1 ? MessageRole::User : MessageRole::Assistant,
                  {TextPart{writer.sentences(id % 2 == 1 ? 2 : 10)}}});
    chat.leaf = messages;
    chat.title = titleFrom(chat.at(1).text());
    return chat;
}

void storeChats(int count, int messages) {
    ChatStore store(dataFolder() + "/chats.sqlite");
    Writer writer;
    for (int number = 0; number < count; ++number)
        store.addCopy(chatOf(messages, writer));
}

class Bench {
public:
    explicit Bench(const QString& model) : model_(model) {
        desktop_.settings().threads()->set(1);
        desktop_.settings().speed()->setReadAhead(SpeedSettings::Never);
        desktop_.models().open(model);
        await([&] { return !desktop_.models().isLoading() && !desktop_.library().local()->isSearching(); });
    }

    void prompt(int words) {
        const QString text = Writer().sentences(words / 12);
        time("paste", [&] { chat().setUnsentText(text); });
        time("send and reply", [&] { send(); });
        followUp();
    }

    void longChat() {
        time("open", [&] { desktop_.chats().open(0); });
        chat().setUnsentText("Hello");
        time("first reply", [&] { send(); });
        for (int turn = 0; turn < 3; ++turn)
            followUp();
        QByteArray json;
        time("export", [&] { json = toJson(*chat().find(chat().id())); });
        time("import", [&] { desktop_.store().addCopy(parseChat(json)); });
    }

    void library(int models) {
        const QDir folder(QDir::homePath() + "/.lmstudio/models");
        const QString original = QDir::homePath() + "/original";
        QFile::copy(model_, original);
        for (int number = 0; number < models; ++number) {
            const QString name = QString("owner-%1/model-%2").arg(number % 20).arg(number);
            folder.mkpath(name);
            std::filesystem::create_hard_link(original.toStdString(),
                                              folder.filePath(name + "/model-%1.gguf").arg(number).toStdString());
        }
        LocalModels& local = *desktop_.library().local();
        for (const char* name : {"first search", "next search"})
            time(name, [&] {
                local.refresh();
                await([&] { return !local.isSearching(); });
            });
        time("filter", [&] { local.setFilter("model-1"); });
    }

private:
    Chat& chat() { return desktop_.chat(); }

    void await(const std::function<bool()>& isDone) {
        while (!isDone())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        window_->grabWindow();
    }

    void time(const char* name, const std::function<void()>& work) {
        QElapsedTimer timer;
        timer.start();
        work();
        QCoreApplication::processEvents();
        window_->grabWindow();
        fmt::print("{} {} ms, ", name, timer.elapsed());
    }

    void send() {
        desktop_.chat().values()->replyLimit()->set(8);
        chat().send();
        await([&] { return !chat().isReplying(); });
    }

    void followUp() {
        chat().setUnsentText("Go on");
        time("next reply", [&] { send(); });
        const auto record = chat().tokensOf(chat().messages()->rowCount() - 1);
        fmt::print("which stores {} kB, ", record ? record->toBytes().size() / 1000 : 0);
    }

    QString model_;
    Desktop desktop_;
    QQuickWindow* window_ = desktop_.show();
};

} // namespace

int main(int argc, char** argv) {
    parlor::prepareProcess(argv);
    const QString what = argc == 4 ? argv[2] : "";
    const int size = argc == 4 ? QString(argv[3]).toInt() : 0;
    if (!QStringList{"prompt", "chat", "chats", "library"}.contains(what) || size < 1) {
        fmt::print(stderr, "Usage: growth_bench MODEL prompt|chat|chats|library SIZE\n");
        return EXIT_FAILURE;
    }
    const QTemporaryDir home;
    runOffScreenIn(home.path());
    const QGuiApplication application(argc, argv);
    spdlog::set_level(spdlog::level::warn);
    if (what == "chat")
        storeChats(1, size);
    else if (what == "chats")
        storeChats(size, 4);

    fmt::print("{} {}: ", what.toStdString(), size);
    Bench bench(QFileInfo(argv[1]).absoluteFilePath());
    if (what == "prompt")
        bench.prompt(size);
    else if (what == "library")
        bench.library(size);
    else
        bench.longChat();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("peak {} MB\n", usage.ru_maxrss * 1024 / 1'000'000);
}
