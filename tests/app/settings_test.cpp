#include "app/settings/settings.h"
#include "tests/app/fixtures.h"

#include <QSignalSpy>
#include <QTemporaryDir>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

class SettingsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> home_;

    QString file() const { return home_->filePath("settings.ini"); }

    static Sampling samplingOf(const Settings& settings, const Sampling& recommended = {}) {
        return replyOptionsFrom(settings.chatValues(), recommended).sampling;
    }

private slots:
    void init() {
        QTest::failOnWarning(QRegularExpression(".*"));
        home_ = std::make_unique<QTemporaryDir>();
        QLocale::setDefault(QLocale("en_US"));
    }

    void surviveARestart() {
        const QString prompt = "@Be brief; say \"oui\", 東京 = \\n\n[second line]";
        {
            Settings settings(file());
            settings.temperature()->set(0.35);
            settings.seed()->set(4'294'967'295);
            settings.context()->set(2048);
            settings.setSystemPrompt(prompt);
            settings.setBlasOnly(true);
            settings.setAppearance(Settings::Dark);
            settings.setWindowSize({900, 700});
            settings.setLastModel("/Модели/模型 #1 100%/é.GGUF");
        }
        // Under another name, since QSettings remembers the files that this process has read.
        Settings again(saved(home_->filePath("copy.ini"), contentsOf(file())));
        QCOMPARE(samplingOf(again).temperature, 0.35F);
        QCOMPARE(samplingOf(again).seed, 4'294'967'295U);
        QCOMPARE(again.context()->integer(), 2048);
        QCOMPARE(again.systemPrompt(), prompt);
        QVERIFY(again.blasOnly());
        QCOMPARE(again.appearance(), Settings::Dark);
        QCOMPARE(again.windowSize(), QSize(900, 700));
        QCOMPARE(again.lastModel(), "/Модели/模型 #1 100%/é.GGUF");
        VERIFY_MENTIONS(contentsOf(file()), "version=1");
    }

    void samplingFollowsTheModelUntilChanged() {
        Settings settings(file());
        QCOMPARE(samplingOf(settings), Sampling());

        ModelInfo model;
        model.recommended = {.temperature = 0.6F, .topK = 20, .topP = 0.9F, .repeatPenalty = 1.1F};
        settings.adoptDefaults(model);
        QCOMPARE(samplingOf(settings, model.recommended), model.recommended);

        QCOMPARE(settings.topK()->integer(), 20);

        const QSignalSpy changes(&settings, &Settings::chatValueEdited);
        settings.temperature()->set(1.25);
        QCOMPARE(changes.size(), 1);

        model.recommended = {.temperature = 0.2F, .topK = 5};
        settings.adoptDefaults(model);
        QCOMPARE(samplingOf(settings, model.recommended), (Sampling{.temperature = 1.25F, .topK = 5}));
        settings.temperature()->reset();
        QCOMPARE(samplingOf(settings, model.recommended), model.recommended);
    }

    void aLongContextWaitsForAModelThatHasIt() {
        Settings settings(file());
        settings.context()->set(32768);
        settings.context()->setMaximum(8192);
        QCOMPARE(settings.context()->integer(), 8192);
        settings.context()->setMaximum(131072);
        QCOMPARE(settings.context()->integer(), 32768);
    }

    void typedNumbers_data() {
        QTest::addColumn<QString>("locale");
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("shown"); // Empty if refused.
        QTest::newRow("French comma") << "fr_FR" << "0,35" << "0,35";
        QTest::newRow("French point") << "fr_FR" << " 0.35 " << "0,35";
        QTest::newRow("German point is no group") << "de_DE" << "0.350" << "0,35";
        QTest::newRow("English point") << "en_US" << ".35" << "0.35";
        QTest::newRow("English comma") << "en_US" << "0,001" << "";
        QTest::newRow("out of range") << "fr_FR" << "35" << "";
        QTest::newRow("not a number") << "en_US" << "nan" << "";
        QTest::newRow("words") << "en_US" << "warm" << "";
    }

    void typedNumbers() {
        QFETCH(QString, locale);
        QFETCH(QString, typed);
        QFETCH(QString, shown);
        QLocale::setDefault(QLocale(locale));
        {
            Settings settings(file());
            QCOMPARE(settings.temperature()->enter(typed), !shown.isEmpty());
            QCOMPARE(settings.temperature()->isChosen(), !shown.isEmpty());
        }
        if (shown.isEmpty())
            return;
        VERIFY_MENTIONS(contentsOf(file()), "temperature=0.35\n");
        Settings again(file());
        QCOMPARE(samplingOf(again).temperature, 0.35F);
        QCOMPARE(again.temperature()->text(), shown);
    }

    void wholeNumbersMayBeGrouped() {
        Settings settings(file());
        QVERIFY(settings.context()->enter("16,384"));
        QVERIFY(!settings.context()->enter("1000.5"));
        QCOMPARE(settings.context()->integer(), 16384);
        QVERIFY(settings.context()->enter(""));
        QVERIFY(!settings.context()->isChosen());
    }

    void damagedValuesGiveTheDefaults() {
        Settings settings(saved(file(), "[sampling]\ntemperature=hot\ntopK=-3\n[engine]\nthreads=0\n"
                                        "[window]\nappearance=Plaid\nsize=wide\n"));
        QCOMPARE(samplingOf(settings), Sampling());
        QCOMPARE(settings.threads()->integer(), defaultThreads());
        QCOMPARE(settings.appearance(), Settings::System);
        QVERIFY(!settings.windowSize().isEmpty());
    }

    void aLaterFormatIsLeftAlone() {
        const QByteArray later = "[General]\nversion=2\n[sampling]\ntemperature=1.5\n";
        QTest::ignoreMessage(QtWarningMsg, QRegularExpression("later version"));
        {
            Settings settings(saved(file(), later));
            QVERIFY(!settings.temperature()->isChosen());
            settings.temperature()->set(0.1);
        }
        QCOMPARE(contentsOf(file()), later);
    }
};

QTEST_GUILESS_MAIN(SettingsTest)
#include "settings_test.moc"
