#include "app/database/search_words.h"
#include "app/replies/title_writer.h"
#include "tests/app/chat_fixture.h"

#include <QRegularExpression>
#include <QSignalSpy>

using namespace parlor::app;
using namespace parlor::test;

class TitlesTest : public QObject, ChatFixture {
    Q_OBJECT

    const QString question_ = "hey, so I was wondering, what should I pack for a picnic at the beach with my two kids?";

    QString title() const { return app_->store.titleOf(app_->chat.id()); }

    void openRealModel() {
        open(QString::fromStdString(realModel().string()));
        values().replyLimit()->set(30);
    }

private slots:
    void init() { startAfresh(); }
    void cleanupTestCase() { app_.reset(); }

    void onlyATitleIsTakenFromALine_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("title");
        QTest::newRow("quoted") << "Beach Picnic Plans\" I hope that helps" << "Beach Picnic Plans";
        QTest::newRow("bold") << " **Packing for Picnics.**\"" << "Packing for Picnics";
        QTest::newRow("Japanese") << "「東京の天気」" << "東京の天気";
        QTest::newRow("beside the point") << "A Chat for You\"" << "";
        QTest::newRow("rambling") << QString("picnic ").repeated(12) << "";
        QTest::newRow("empty") << "\"" << "";
    }

    void onlyATitleIsTakenFromALine() {
        QFETCH(QString, line);
        QFETCH(QString, title);
        QCOMPARE(titleIn(line, question_ + " 東京"), title);
    }

    void theModelNamesAChatAndLeavesItsCache() {
        SKIP_WITHOUT_REAL_MODEL();
        const TitleWriter titles(app_->chat.replies(), app_->engine, app_->settings, app_->store);
        openRealModel();
        send(question_);
        settle();
        const int cached = app_->chat.gauges()->usedTokens();
        WAIT_UNTIL(title() != titleFrom(question_));
        // Which of the subject's words it takes differs with the CPU's rounding.
        const QRegularExpression subject("picnic|beach", QRegularExpression::CaseInsensitiveOption);
        QVERIFY2(title().contains(subject) && title().size() < 60, qPrintable(title()));
        QCOMPARE(app_->chat.gauges()->usedTokens(), cached);

        const QSignalSpy steps(&app_->engine, &EngineThread::token);
        send("Thanks");
        settle();
        QCOMPARE_LT(steps.last()[1].value<TokenEvent>().stats.readTokens, 20);
    }

    void aFollowUpGoesFirstAndTheUsersTitleStays() {
        SKIP_WITHOUT_REAL_MODEL();
        const TitleWriter titles(app_->chat.replies(), app_->engine, app_->settings, app_->store);
        openRealModel();
        const QSignalSpy lines(&app_->engine, &EngineThread::titleWritten);
        send(question_);
        send("And to drink?");
        WAIT_UNTIL(messages().last().length() > 0);
        QVERIFY(lines.isEmpty() || !app_->chat.isReplying());
        app_->chats.rename(0, "Mine");
        WAIT_UNTIL(lines.size() == 1);
        QVERIFY(!titleIn(lines[0][1].toString(), question_).isEmpty());
        QCOMPARE(title(), "Mine");
    }
};

QTEST_GUILESS_MAIN(TitlesTest)
#include "titles_test.moc"
