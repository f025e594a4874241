#include "tests/engine/models/conversation.h"
#include "tests/support/test_data.h"

#include <QTest>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

/// Runs `work` in a process whose files cannot grow beyond `bytes`. Writing further kills it or, as on a full disk,
/// fails.
int statusWithFileLimit(rlim_t bytes, bool kills, const std::function<int()>& work) {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0); // The kill would leave a core file.
        std::signal(SIGXFSZ, kills ? SIG_DFL : SIG_IGN);
        const rlimit limit{bytes, bytes};
        setrlimit(RLIMIT_FSIZE, &limit);
        _exit(work());
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

} // namespace

/// Saving a cache when the disk fills or the process is killed.
class CutSavesTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    const fs::path file_ = folder_.filePath("chat.cache").toStdString();

private slots:
    void init() { fs::remove(file_); }

    void aCompactionThatIsCutShortLeavesNoCache() {
        Conversation talk("llama", 256, 16);
        std::string earlier;
        std::string later;
        for (unsigned turn = 0; turn < 40 && later.size() >= earlier.size(); ++turn) {
            talk.session.evaluate(talk.tokenizer.encode(digits(100, turn)), Session::Logits::None);
            saveWhole(talk.session, file_);
            earlier = std::exchange(later, readFile(file_));
        }
        QCOMPARE_LT(later.size(), earlier.size());

        Session restored(talk.engine, {.context = 256, .batch = 16, .cache = CacheType::F32});
        for (std::size_t eighth = 0; eighth <= 8; ++eighth) {
            writeFile(file_, earlier);
            const int status = statusWithFileLimit((later.size() - 1) * eighth / 8, true, [&] {
                saveWhole(talk.session, file_);
                return 0;
            });
            QCOMPARE(status, SIGXFSZ);
            QVERIFY(!restored.restore(file_));
            saveWhole(talk.session, file_);
            QVERIFY(restored.restore(file_));
        }
        const std::vector<Token> probe{11, 47};
        QCOMPARE(logitsOf(restored, probe), logitsOf(talk.session, probe));
    }

    void aWriteThatIsCutShortNeverYieldsAWrongCache_data() { addEachKindOfCache(); }

    void aWriteThatIsCutShortNeverYieldsAWrongCache() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        talk.ask(digits(60));
        saveWhole(talk.session, file_);
        const std::string earlier = readFile(file_);
        talk.messages.push_back({"user", digits(50, 1)});
        const FinishedReply expected = talk.reply();
        saveWhole(talk.session, file_);
        const std::string later = readFile(file_);
        QCOMPARE_GT(later.size(), earlier.size());

        for (std::size_t eighth = 0; eighth < 8; ++eighth) {
            for (const bool kills : {true, false}) {
                writeFile(file_, later);
                QVERIFY(talk.session.restore(file_));
                writeFile(file_, earlier);
                const rlim_t limit = later.size() - 1 - (later.size() - earlier.size()) * eighth / 8;
                const int status = statusWithFileLimit(limit, kills, [&] {
                    return errorFrom([&] { saveWhole(talk.session, file_); }).find("cannot be written") ==
                           std::string::npos;
                });
                QCOMPARE(status, kills ? SIGXFSZ : 0);
                // A kill leaves the earlier cache, and a full disk gets its room back.
                QCOMPARE(fs::file_size(file_), kills ? limit : 0);
                QCOMPARE(talk.session.restore(file_), kills);
                const FinishedReply reply = talk.reply();
                QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
                if (kills)
                    QCOMPARE(reply.tokens, expected.tokens);
            }
        }
    }
};

QTEST_APPLESS_MAIN(CutSavesTest)
#include "cut_saves_test.moc"
