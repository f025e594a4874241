#include "engine/base/system/memory.h"
#include "tests/qml/shown_window.h"

#include <QDir>
#include <QQmlEngine>
#include <QThreadPool>
#include <spdlog/spdlog.h>

#include <malloc.h>
#include <unistd.h>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

struct Usage {
    qint64 heapBytes = 0;
    qint64 residentBytes = 0;
    qint64 threads = 0;
    qint64 files = 0;
    qint64 mappedFiles = 0;
};

qsizetype entriesIn(const QString& folder) {
    return QDir(folder).entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot).size();
}

} // namespace

/// A long day's use of the window, in rounds that each end in the same state.
class SoakTest : public QObject, public ShownWindow {
    Q_OBJECT

    static constexpr int turnsInRound = 50;

    int turns_ = 0;
    int stoppedTurns_ = 0;

    void settle() const {
        WAIT_UNTIL(!chat().isReplying() && !desktop_->engine().isReplying() && !desktop_->outbox().isWaiting() &&
                   desktop_->models().settled().isFinished());
    }

    void changeASetting(int turn) {
        const bool isOn = turn < turnsInRound / 2;
        SpeedSettings& speed = *settings().speed();
        const std::array<std::function<void()>, 10> changes{
            [&] { settings().context()->set(isOn ? 256 : 1024); },
            [&] { settings().threads()->set(isOn ? 2 : 1); },
            [&] { settings().setBlasOnly(isOn); },
            [&] { speed.setSmallCache(isOn); },
            [&] { speed.setDraftModel(isOn ? tinyModelFile() : QString()); },
            [&] { values().setSystemPrompt(isOn ? "Be brief." : ""); },
            [&] { values().temperature()->set(isOn ? 0.3 : 0); },
            [&] { settings().setAppearance(isOn ? Settings::Dark : Settings::Light); },
            [&] { settings().textSize()->set(isOn ? 120 : 100); },
            [&] { desktop_->api().setEnabled(isOn); }};
        if (const std::size_t change = turn % (turnsInRound / 2); change < changes.size())
            changes[change]();
    }

    void ask(int turn) {
        const int last = chat().messages()->rowCount() - 1;
        const QString text = QString("Question **%1**, on 東京.").arg(turns_);
        if (last > 0 && turn % 7 == 3) {
            chat().regenerate(last);
        } else if (last > 0 && turn % 7 == 5) {
            desktop_->outbox().sendEdit(last - 1, text);
        } else {
            if (turn % 13 == 1)
                desktop_->outbox().files()->attachFile(saved(home_->filePath("note.txt"), text.toUtf8()));
            chat().setUnsentText(text);
            desktop_->outbox().send();
        }
    }

    void takeTurn(int turn) {
        const bool stops = turn % 5 == 4;
        values().replyLimit()->set(stops ? 100'000 : 8);
        const QObject context;
        connect(&desktop_->engine(), &EngineThread::token, &context, [&](RequestId /*id*/, const TokenEvent& event) {
            if (stops && event.stats.replyTokens == 4)
                chat().stop();
        });
        ask(turn);
        settle();
        QVERIFY2(messages().last().details.tokens > 0, qPrintable(noteOn(messages().last())));
        stoppedTurns_ += messages().last().state == ReplyState::Stopped ? 1 : 0;
        ++turns_;
    }

    /// Five chats, which change models. The last is deleted, and the one before it is visited again.
    void playRound(const QString& otherModel) {
        for (int turn = 0; turn < turnsInRound && !QTest::currentTestFailed(); ++turn) {
            if (turn % 10 == 0)
                chat().startNew();
            if (turn % 10 == 6)
                chat().chooseModel(desktop_->models().path() == wordsModel() ? otherModel : wordsModel());
            changeASetting(turn);
            settle();
            takeTurn(turn);
        }
        desktop_->chats().remove(0);
        desktop_->chats().open(0);
        desktop_->models().unload();
        desktop_->library().local()->refresh();
        open(wordsModel());
        WAIT_UNTIL(!desktop_->library().local()->isSearching());
    }

    Usage measure() const {
        draw();
        qmlEngine(window_)->collectGarbage();
        draw();
        // Also ends the pool's threads, which come and go.
        QThreadPool::globalInstance()->waitForDone();
        // SQLite's cache of pages grows with the file, up to 2 MB.
        for (const QString& connection : QSqlDatabase::connectionNames())
            QSqlQuery(QSqlDatabase::database(connection)).exec("PRAGMA shrink_memory");
        trimHeap();
        const struct mallinfo2 heap = mallinfo2();
        return {static_cast<qint64>(heap.uordblks + heap.hblkhd),
                contentsOf("/proc/self/statm").split(' ').value(1).toLongLong() * getpagesize(),
                entriesIn("/proc/self/task"), entriesIn("/proc/self/fd"),
                contentsOf("/proc/self/maps").count(QFile::encodeName(QDir::tempPath()))};
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void aThousandTurnsLeaveNothingBehind() {
        spdlog::set_level(spdlog::level::warn);
        const ModelCopy experts("deepseek_v3");
        experts.addTokenizer();
        allowOnlyWords(experts);
        desktop_->api().port()->set(0);
        open(wordsModel());

        QList<Usage> usages;
        const int rounds = std::max(1000, qEnvironmentVariableIntValue("PARLOR_SOAK_TURNS")) / turnsInRound;
        for (int round = 0; round < rounds && !QTest::currentTestFailed(); ++round) {
            playRound(QString::fromStdString(experts.path()));
            const Usage& usage = usages.emplace_back(measure());
            qInfo("%5d turns: heap %lld kB, resident %lld kB, %lld threads, %lld open files, %lld mapped", turns_,
                  usage.heapBytes / 1000, usage.residentBytes / 1000, usage.threads, usage.files, usage.mappedFiles);
        }
        if (QTest::currentTestFailed())
            return;
        QCOMPARE(stoppedTurns_, turns_ / 5);

        // By the middle, the sidebar has all the rows that it can show. Something brief may be under way at any one
        // measurement, so the median of three is taken.
        const auto growthOf = [&](qint64 Usage::* field) {
            const auto medianBefore = [&](qsizetype end) {
                QList<Usage> three = usages.sliced(end - 3, 3);
                std::ranges::sort(three, {}, field);
                return three[1].*field;
            };
            return medianBefore(usages.size()) - medianBefore(usages.size() / 2 + 1);
        };
        QCOMPARE_LE(growthOf(&Usage::threads), 0);
        QCOMPARE_LE(growthOf(&Usage::files), 0);
        QCOMPARE_LE(growthOf(&Usage::mappedFiles), 0);
        // A sanitizer holds on to freed memory, and has an allocator of its own that mallinfo2 does not see.
#ifndef PARLOR_SANITIZED
        QCOMPARE_GT(usages.last().heapBytes, 0);
        QCOMPARE_LT(growthOf(&Usage::heapBytes), 400'000);
        QCOMPARE_LT(growthOf(&Usage::residentBytes), 2'000'000);
#endif
    }
};

QTEST_MAIN(SoakTest)
#include "soak_test.moc"
