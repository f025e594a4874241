// chats_bench FOLDER: fills FOLDER with 20,000 chats of 20 messages, unless they are there already, and times the
// window on them, off screen. Each time ends with a drawn frame.

#include "app/desktop/desktop.h"
#include "tests/bench/window_support.h"

#include <QDir>
#include <QElapsedTimer>
#include <QGuiApplication>
#include <QQuickWindow>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

using namespace parlor::app;
using namespace parlor::bench;

namespace {

constexpr int chatCount = 20000;
constexpr int messagesEach = 20;

void fill() {
    ChatStore store(dataFolder() + "/chats.sqlite");
    const qsizetype present = store.list().size();
    if (present >= chatCount)
        return;
    Writer writer;
    QList<Conversation> chats;
    for (int number = 0; number < chatCount; ++number) {
        Conversation chat;
        for (int id = 1; id <= messagesEach; ++id) {
            const bool fromUser = id % 2 == 1;
            const QString rare = number < 3 && id == 1 ? " Xylophone QZ 東京 Café résumé" : "";
            // Both are common, and no chat has the two.
            const QString side = number % 2 == 0 ? " larboard" : " windward";
            chat.add({id,
                      id - 1,
                      fromUser ? MessageRole::User : MessageRole::Assistant,
                      {TextPart{writer.sentences(fromUser ? 2 : 10) + side + rare}}});
        }
        chat.leaf = messagesEach;
        chat.title = titleFrom(chat.at(1).text());
        if (number >= present)
            chats << chat;
        if (chats.size() == 100 || number == chatCount - 1)
            store.bring(std::exchange(chats, {}));
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        fmt::print(stderr, "Usage: chats_bench FOLDER\n");
        return EXIT_FAILURE;
    }
    runOffScreenIn(QDir(argv[1]).absolutePath());
    const QGuiApplication application(argc, argv);
    spdlog::set_level(spdlog::level::warn);
    fill();

    fmt::print("{:<28} {:>6} {:>9} {:>9}\n", "", "rows", "median ms", "worst ms");
    report(
        "open the file and list", [] {}, [](int) { return ChatStore(dataFolder() + "/chats.sqlite").list().size(); });

    QElapsedTimer launch;
    launch.start();
    Desktop desktop;
    QQuickWindow* window = desktop.show();
    ChatList& chats = desktop.chats();
    const auto draw = [window] {
        QCoreApplication::processEvents();
        window->grabWindow();
    };
    draw();
    fmt::print("{:<28} {:>6} {:>9}\n", "make the window, once", chats.rowCount(), launch.elapsed());
    const auto clear = [&] {
        chats.setQuery({});
        draw();
    };
    report("switch of chat", clear, [&](int run) {
        chats.open(run * chatCount / repeats);
        draw();
        return desktop.chat().messages()->rowCount();
    });
    for (const QString query :
         {"the", "the and with", "xylophone", "quixotic", "the quixotic", "e", "of", "qz", "東京", "jq", "j", "the jq",
          "the qz", "of jq", "of quixotic", "cafe resume", "theth", "larboard windward"})
        report("search: " + query, clear, [&](int) {
            chats.setQuery(query);
            draw();
            return chats.rowCount();
        });
    report(
        "clear the search", [&] { chats.setQuery("the"); },
        [&](int) {
            clear();
            return chats.rowCount();
        });
}
