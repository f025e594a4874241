#include "app/settings/settings.h"
#include "app/store/chat_store.h"
#include "tests/app/fixtures.h"

#include <QSettings>
#include <QSignalSpy>
#include <QTemporaryDir>

#include <random>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

class SettingsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> home_;
    std::unique_ptr<ChatStore> notes_;

    QString file() const { return home_->filePath("settings.ini"); }

    static Sampling samplingOf(const ChatValues& values, const Sampling& recommended = {}) {
        return replyOptionsFrom(values.toJson(), recommended).sampling;
    }

    /// As a new chat shows them before any model is open.
    static std::unique_ptr<ChatValues> newChatValues(const Settings& settings) {
        auto values = std::make_unique<ChatValues>();
        values->show(settings.defaultsFor({}));
        return values;
    }

private slots:
    void init() {
        failOnAnyWarning();
        notes_.reset();
        home_ = std::make_unique<QTemporaryDir>();
        notes_ = std::make_unique<ChatStore>(home_->filePath("chats.sqlite"));
        QLocale::setDefault(QLocale("en_US"));
    }

    void surviveARestart() {
        const QString prompt = "@Be brief; say \"oui\", 東京 = \\n\n[second line]";
        {
            Settings settings(file(), *notes_);
            ChatValues values;
            values.temperature()->set(0.35);
            values.seed()->set(4'294'967'295);
            settings.context()->set(2048);
            values.setSystemPrompt(prompt);
            for (const char* name : {"temperature", "seed", "systemPrompt"})
                settings.keepAsDefault({}, name, values.toJson().value(name));
            settings.setBlasOnly(true);
            settings.setAppearance(Settings::Dark);
            settings.setWindowSize({900, 700});
            settings.setLastModel("/Модели/模型 #1 100%/é.GGUF");
        }
        Settings again(file(), *notes_);
        QCOMPARE(samplingOf(*newChatValues(again)).temperature, 0.35F);
        QCOMPARE(samplingOf(*newChatValues(again)).seed, 4'294'967'295U);
        QCOMPARE(again.context()->integer(), 2048);
        QCOMPARE(newChatValues(again)->systemPrompt(), prompt);
        QVERIFY(again.blasOnly());
        QCOMPARE(again.appearance(), Settings::Dark);
        QCOMPARE(again.windowSize(), QSize(900, 700));
        QCOMPARE(again.lastModel(), "/Модели/模型 #1 100%/é.GGUF");
        VERIFY_MENTIONS(contentsOf(file()), "version=2");
    }

    void qtReadsWhateverIsWritten() {
        const QStringList pieces{"a", "7", " ", "@", "\"", "\\", "\n", "\r", "\t",    ",",       ";",
                                 "=", "[", "]", "%", "#",  "é",  "東", "🎄", "\\x41", "@Size(1", QString(QChar(1))};
        std::mt19937 random(1);
        const auto text = [&] {
            QString made;
            for (auto count = random() % 6; count > 0; --count)
                made += pieces[random() % pieces.size()];
            return made;
        };
        QVariantMap written{{"none", QStringList()}, {"size", QSize(3, 4)}};
        for (int index = 0; index < 500; ++index) {
            const QString key = QString("s%1/k%2").arg(text().remove(u'\\'), text().remove(u'\\'));
            written[key] = index % 4 == 0 ? QVariant(QStringList{text(), text()}) : QVariant(text());
        }
        IniFile ini(file());
        for (const auto& [key, value] : written.asKeyValueRange())
            ini.setValue(key, value);
        ini.save();

        const QSettings read(file(), QSettings::IniFormat);
        QCOMPARE(read.allKeys().size(), written.size());
        QCOMPARE(read.value("none").toStringList(), QStringList());
        written.remove("none");
        for (const auto& [key, value] : written.asKeyValueRange())
            QCOMPARE(read.value(key), value);
    }

    void valuesForAnyModelOutliveTheUpgrade() {
        const QByteArray old = "[General]\nversion=1\n[model]\nlast=/a.gguf\n[sampling]\ntopK=7\n";
        QCOMPARE(Settings(saved(file(), old), *notes_).defaultsFor("/a.gguf"), (QJsonObject{{"topK", 7}}));
        QCOMPARE(Settings(file(), *notes_).defaultsFor("/b.gguf"), QJsonObject());
        QVERIFY(Settings(file(), *notes_).writesTitles());

        ChatStore carried(home_->filePath("carried.sqlite"));
        Settings afterCarrying(saved(file(), old + "[models]\n%252Fb.gguf\\values={\\\"topK\\\":7}\n"), carried);
        QCOMPARE(afterCarrying.defaultsFor("/a.gguf"), QJsonObject());

        ChatStore other(home_->filePath("other.sqlite"));
        Settings settings(saved(file(), old + "[models]\n%252Fa.gguf\\values={\\\"topK\\\":9}\n"), other);
        QCOMPARE(settings.defaultsFor("/a.gguf"), (QJsonObject{{"topK", 9}}));
        ChatValues values;
        settings.applyPreset("Earlier defaults", &values);
        QCOMPARE(values.topK()->integer(), 7);
    }

    void samplingFollowsTheModelUntilChanged() {
        ChatValues values;
        QCOMPARE(samplingOf(values), Sampling());

        Sampling recommended{.temperature = 0.6F, .topK = 20, .topP = 0.9F, .repeatPenalty = 1.1F};
        values.setRecommended(recommended);
        QCOMPARE(samplingOf(values, recommended), recommended);

        QCOMPARE(values.topK()->integer(), 20);

        const QSignalSpy changes(&values, &ChatValues::edited);
        values.temperature()->set(1.25);
        QCOMPARE(changes.size(), 1);

        recommended = {.temperature = 0.2F, .topK = 5};
        values.setRecommended(recommended);
        QCOMPARE(samplingOf(values, recommended), (Sampling{.temperature = 1.25F, .topK = 5}));
        values.temperature()->reset();
        QCOMPARE(samplingOf(values, recommended), recommended);
    }

    void aLongContextWaitsForAModelThatHasIt() {
        Settings settings(file(), *notes_);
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
            Settings settings(file(), *notes_);
            ChatValues values;
            QCOMPARE(values.temperature()->enter(typed), !shown.isEmpty());
            QCOMPARE(values.temperature()->isChosen(), !shown.isEmpty());
            settings.keepAsDefault({}, "temperature", values.toJson().value("temperature"));
        }
        if (shown.isEmpty())
            return;
        Settings again(file(), *notes_);
        QCOMPARE(samplingOf(*newChatValues(again)).temperature, 0.35F);
        QCOMPARE(newChatValues(again)->temperature()->text(), shown);
    }

    void wholeNumbersMayBeGrouped() {
        Settings settings(file(), *notes_);
        QVERIFY(settings.context()->enter("16,384"));
        QVERIFY(!settings.context()->enter("1000.5"));
        QCOMPARE(settings.context()->integer(), 16384);
        QVERIFY(settings.context()->enter(""));
        QVERIFY(!settings.context()->isChosen());
    }

    void damagedValuesGiveTheDefaults() {
        Settings settings(saved(file(), "[sampling]\ntemperature=hot\ntopK=-3\n[engine]\nthreads=0\n"
                                        "[window]\nappearance=Plaid\nsize=wide\n"),
                          *notes_);
        QCOMPARE(samplingOf(*newChatValues(settings)), Sampling());
        QCOMPARE(settings.threads()->integer(), defaultThreads());
        QCOMPARE(settings.appearance(), Settings::System);
        QVERIFY(!settings.windowSize().isEmpty());
    }

    void aLaterFormatIsLeftAlone() {
        const QByteArray later = "[General]\nversion=3\n[sampling]\ntemperature=1.5\n";
        QTest::ignoreMessage(QtWarningMsg, QRegularExpression("later version"));
        {
            Settings settings(saved(file(), later), *notes_);
            QVERIFY(!newChatValues(settings)->temperature()->isChosen());
            settings.textSize()->set(150);
        }
        QCOMPARE(contentsOf(file()), later);
    }
};

QTEST_GUILESS_MAIN(SettingsTest)
#include "settings_test.moc"
