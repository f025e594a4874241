#include "app/documents/excerpts/passages.h"
#include "tests/qml/shown_window.h"

#include <QClipboard>
#include <QPainter>
#include <QPdfWriter>
#include <QRandomGenerator>
#include <QSignalSpy>

using namespace parlor::app;
using namespace parlor::test;

namespace {

struct Fact {
    const char* sentence;
    const char* question;
};

constexpr std::array<Fact, 20> facts{{
    {"The lighthouse at Skerry was painted green.", "What colour did they paint the Skerry lighthouse?"},
    {"The harbour master keeps eleven goats.", "How many goats does the harbour master have?"},
    {"Tickets for the night ferry cost nine crowns.", "What is the cost of a ticket on the ferry at night?"},
    {"The bakery closes early on Thursdays.", "On which day is the bakery closing early?"},
    {"A storm destroyed the old pier in 1931.", "When was the pier destroyed?"},
    {"The school bell was cast from a cannon.", "What is the bell of the school made of?"},
    {"Otters nest beneath the northern bridge.", "Which animals are nesting under a bridge?"},
    {"The mayor's bicycle is called Albatross.", "What's the name of the mayor's bicycle?"},
    {"The library lends umbrellas in winter.", "Can I borrow an umbrella anywhere?"},
    {"The chapel organ has 412 pipes.", "How many pipes are in the organ?"},
    {"The mill grinds only barley.", "What grain is ground at the mill, or does it grind any?"},
    {"The regatta trophy is a silver herring.", "Describe the trophy of the regatta."},
    {"The doctor arrives by seaplane.", "How does the doctor arrive?"},
    {"The museum's oldest map dates from 1604.", "How old is the oldest of the maps?"},
    {"The market moved indoors after the flood.", "Why was the market moved?"},
    {"The café serves seaweed pancakes.", "What is served at the cafe?"},
    {"The tunnel is 730 metres long.", "How long is the tunnel?"},
    {"The orchard yields forty tons of pears.", "How much does the orchard yield?"},
    {"The fog horn sounds every ninety seconds.", "How often does the horn sound in fog?"},
    {"The island's vault code is AND-7.", "\"Vault\" code: NOT (known) OR *?"},
}};

/// About the same things as the facts, so that no subject alone gives one away.
QString filler(QRandomGenerator& random, int sentences) {
    static const QStringList things =
        QString("lighthouse,harbour,ferry,bakery,pier,school,bridge,mayor,library,chapel,mill,regatta,doctor,museum,"
                "market,tunnel,orchard,island,storm,night,winter,master,fog")
            .split(u',');
    static const QStringList links =
        QString("is far from,was there before,has little to do with,is seen from,does more than,is as old as,"
                "is what many know of,can be found by")
            .split(u',');
    const auto any = [&](const QStringList& list) { return list[random.bounded(list.size())]; };
    QStringList text;
    while (text.size() < sentences)
        text << "The " + any(things) + u' ' + any(links) + " the " + any(things) + u'.';
    return text.join(u' ');
}

int characters(const QString& text) {
    return static_cast<int>(text.size());
}

} // namespace

/// What a long message will cost, and documents that are larger than the context.
class DocumentsTest : public QObject, public ShownWindow {
    Q_OBJECT

    QRandomGenerator random_{1};

    QString pdfOf(const QStringList& pages) const {
        const QString path = home_->filePath("island.pdf");
        QPdfWriter writer(path);
        QPainter painter(&writer);
        for (const QString& page : pages) {
            if (&page != &pages.first())
                writer.newPage();
            painter.drawText(painter.viewport(), Qt::TextWordWrap, page);
        }
        return path;
    }

    QStringList paragraphs(int count) {
        QStringList list;
        while (list.size() < count)
            list << QString("Paragraph %1. ").arg(list.size()) + filler(random_, random_.bounded(1, 6));
        return list;
    }

    QString textFile(const QString& name, const QStringList& texts) const {
        return saved(home_->filePath(name), texts.join("\n\n").toUtf8());
    }

    void offer(int context, const QStringList& files, const QString& question) const {
        settings().context()->set(context);
        open(wordsModel());
        for (const QString& file : files)
            desktop_->outbox().files()->attachFile(file);
        enter(question);
        WAIT_UNTIL(item("way", 2));
    }

    QString promptOf(qsizetype row) const {
        return QString(chat().tokensOf(static_cast<int>(row))->prompt).simplified();
    }

    /// What the parts' prompts had between the document's tags, without labels and spaces.
    QString textInParts() const {
        static const QRegularExpression document("<document [^>]*>(.*)</document>");
        static const QRegularExpression trimmings(R"(\[Page \d+\]|\s)");
        QString text;
        for (qsizetype row = 1; row < messages().size(); ++row)
            text += document.match(promptOf(row)).captured(1).remove(trimmings);
        return text;
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void aChipNamesTheEncodingAndWhatWasLeftOut() {
        open(wordsModel());
        for (const char* name : {"attachments/excel-1252.csv", "attachments/features.docx"})
            desktop_->outbox().files()->attachFile(QString::fromStdString(referenceData(name).string()));
        awaitFiles();
        // Also after a restart.
        for (int start = 0; start < 2; ++start) {
            WAIT_UNTIL(item("attachmentLeftOut"));
            VERIFY_MENTIONS(textOf("attachmentSummary"), "Windows-1252");
            QCOMPARE(textOf("attachmentLeftOut"), "Left out: 1 picture, 1 piece of hidden text");
            show();
        }
    }

    void whatIsReadAheadIsWhatSendAsksFor() {
        settings().speed()->setReadAhead(SpeedSettings::Always);
        open(wordsModel());
        values().setSystemPrompt("Be brief.");
        Outlook outlook;
        connect(&desktop_->engine(), &EngineThread::outlookChanged, window_, [&](Outlook latest) { outlook = latest; });
        const QSignalSpy steps(&desktop_->engine(), &EngineThread::token);
        // In a chat that has not begun, and then in one that has.
        for (const int count : {2, 4}) {
            desktop_->outbox().files()->attachFile(textFile("notes.txt", paragraphs(3)));
            awaitFiles();
            chat().setUnsentText(digits(200).c_str());
            const int tokens = chat().attachments().first().tokens + 200;
            WAIT_UNTIL(textOf("forecast").startsWith(QString("%L1 tokens").arg(tokens)));
            WAIT_UNTIL(outlook.promptTokens > tokens && outlook.unreadTokens < 20);
            press(Qt::Key_Return);
            WAIT_UNTIL(messages().size() == count && !chat().isReplying());
            QCOMPARE(steps.last()[1].value<TokenEvent>().stats.readTokens, outlook.unreadTokens);
            QCOMPARE(textOf("forecast"), "");
            outlook = {};
        }
        close();
    }

    void eachWayHasItsPredictedTime() {
        // Ten tokens a second are read, and one is written.
        Speeds speeds;
        LoadedModel model;
        model.capacity = 4096;
        speeds.setModel(model);
        speeds.chooseThreads(1);
        speeds.add({Measurement::Reading, 1, 100, 0, 10});
        speeds.add({Measurement::Writing, 1, 100, 0, 100});
        const Oversize size{.documentTokens = 12'000, .context = 4096, .longestContext = 32'768, .hasQuestion = true};
        QStringList times;
        for (const QVariant& way : size.ways(speeds))
            times << way.toMap()["time"].toString().simplified();
        QCOMPARE(times, QStringList({"about 20 min to the first word", "about 2 min to the first word",
                                     "about 53 min to summarise about 3.7 h to translate"}));
    }

    void measuredSpeedsReachTheComposerTheWaysAndTheLibrary() {
        saved(home_->filePath(".lmstudio/models/a/b/other.gguf"), contentsOf(tinyModelFile()));
        settings().speed()->setReadAhead(SpeedSettings::Never);
        settings().threads()->set(1);
        settings().context()->set(512);
        open(wordsModel());
        values().replyLimit()->set(20);
        send(digits(300).c_str());
        awaitReply();
        type("Why?");
        WAIT_UNTIL(textOf("forecast").endsWith("to the first word"));
        desktop_->outbox().files()->attachFile(textFile("notes.txt", paragraphs(10)));
        WAIT_UNTIL(textOf("forecast").endsWith("more than the context holds"));
        press(Qt::Key_Return);
        WAIT_UNTIL(textOf("wayTime").endsWith("to the first word"));
        press(Qt::Key_O, Qt::ControlModifier);
        WAIT_UNTIL(textOf("expectedSpeed").endsWith("tokens/s"));
    }

    void eachQuestionGetsItsPassageAndCitesItsPage() {
        constexpr int context = 2048;
        const auto pageOf = [](int fact) { return 2 + 3 * fact; };
        QStringList pages;
        while (pages.size() < 62)
            pages << filler(random_, 30);
        for (int fact = 0; fact < std::ssize(facts); ++fact)
            pages[pageOf(fact) - 1] =
                filler(random_, fact) + u' ' + facts[fact].sentence + u' ' + filler(random_, 29 - fact);
        offer(context, {pdfOf(pages)}, facts[0].question);
        QCOMPARE_GE(chat().attachments().first().tokens, 20 * context);
        QVERIFY(!item("way", 0)->isEnabled());
        const QSignalSpy steps(&desktop_->engine(), &EngineThread::token);
        click("way", Oversize::Passages);

        int found = 0;
        for (int fact = 0; fact < std::ssize(facts); ++fact) {
            if (fact == 10) {
                const ChatId id = chat().id();
                show();
                chat().open(id);
            }
            const QSignalSpy own(&desktop_->engine(), &EngineThread::token);
            if (fact > 0)
                send(facts[fact].question);
            awaitReply();
            QCOMPARE_LE((fact > 0 ? own : steps).last()[1].value<TokenEvent>().stats.readTokens, context / 2);
            const Attachment cited = messages().last().attachments().value(0);
            const QString latest = promptOf(messages().size() - 1).section("<document", -1);
            const QString onItsPage = latest.section(QString("[Page %1]").arg(pageOf(fact)), 1).section("[Page", 0, 0);
            const bool isCited = !cited.pages.isEmpty() &&
                                 parsePages(cited.pages, cited.pageCount).value_or(QList<int>()).contains(pageOf(fact));
            if (isCited && onItsPage.contains(facts[fact].sentence))
                ++found;
            else
                qInfo("Missed: %s", facts[fact].question);
        }
        QCOMPARE_GE(found, 19);
        QVERIFY(item("citation"));

        // The wait counts the passages to come, and the chat itself once its cache is gone.
        Outlook outlook;
        const QObject listener;
        connect(&desktop_->engine(), &EngineThread::outlookChanged, &listener,
                [&](Outlook latest) { outlook = latest; });
        chat().setUnsentText("Why?");
        WAIT_UNTIL(outlook.unreadTokens > context / 4 && outlook.unreadTokens < context / 2);
        desktop_->engine().forgetChat(chat().id());
        chat().setUnsentText("Why not?");
        WAIT_UNTIL(outlook.unreadTokens > context / 2);
    }

    void otherScriptsAndLinesAreCited() {
        QStringList lines(300, "これは島の話です。Ничего нового.");
        lines[99] = "昨日は東京の港に船が着きました。";
        lines[199] = "Маяк стоит на скале.";
        const Attachments file{{"notes.txt", lines.join(u'\n')}};
        const auto search = [&](const QString& question) {
            return desktop_->indexer().search({question, 300, characters, 1, file}).result().excerpts;
        };
        for (const auto& [question, line] : {std::pair("東京には何が着いた？", 100), std::pair("Где МАЯК?", 200)}) {
            const Attachment cited = search(question).value(0);
            VERIFY_MENTIONS(cited.text, lines[line - 1]);
            QVERIFY2(parsePages(cited.lines, 300).value_or(QList<int>()).contains(line), qPrintable(cited.lines));
            QCOMPARE_LT(cited.text.size(), 300);
        }
        QVERIFY(search("?!").isEmpty());
        QVERIFY(openingPassages(file, 300, characters).value(0).text.startsWith("[Lines 1-"));
    }

    void everyParagraphReachesTheModel() {
        const QStringList pages = paragraphs(12);
        const QStringList notes = paragraphs(20) << QString(700, u'x');
        offer(512, {pdfOf(pages), textFile("notes.txt", notes)}, "Translate.");
        click("way", Oversize::Instalments);
        awaitReply();
        QCOMPARE(textInParts(), (pages + notes).join(u' ').remove(u' '));
        for (qsizetype row = 1; row < messages().size(); ++row) {
            QCOMPARE(messages()[row].instalment(), row);
            QCOMPARE(promptOf(row).count("Translate."), 1);
            QCOMPARE_LT(messages()[row].attachments().first().tokens, 512 / 2);
        }

        send("And paragraph 7?");
        awaitReply();
        VERIFY_MENTIONS(messages().last().attachments().value(0).text, "Paragraph 7.");
    }

    void stopKeepsTheFinishedPartsAndContinueGoesOn() {
        const QStringList notes = paragraphs(12);
        offer(512, {textFile("notes.txt", notes)}, "Summarise.");
        connect(chat().messages(), &MessageList::dataChanged, window_, [this] {
            if (messages().size() == 4 && messages().last().state == ReplyState::Streaming)
                QMetaObject::invokeMethod(&chat(), &Chat::stop, Qt::QueuedConnection);
        });
        click("way", Oversize::Instalments);
        awaitReply();
        const QList<ChatMessage> stopped = messages();
        QCOMPARE(stopped.size(), 4);
        QCOMPARE(stopped.last().state, ReplyState::Stopped);
        click("copyParts");
        QCOMPARE(QGuiApplication::clipboard()->text(), stopped[1].text() + "\n\n" + stopped[2].text());

        const QString json = home_->filePath("chat.json");
        exportAndWait(desktop_->chats(), chat().id(), ChatExporter::Json, json);
        const ChatId id = chat().id();
        show();
        desktop_->chats().remove(0);
        importAndWait(desktop_->chats(), json);
        QCOMPARE(messages().value(2).attachments(), stopped[2].attachments());
        desktop_->chats().tidying()->undo();
        chat().open(id);
        click("continue");
        awaitReply();
        QCOMPARE(messages()[2].text(), stopped[2].text());
        QCOMPARE(textInParts(), notes.join(u' ').remove(u' '));
    }

    void aLargerContextTakesAllOfIt() {
        const QStringList notes = paragraphs(10);
        offer(512, {textFile("notes.txt", notes)}, {});
        QVERIFY2(!item("way", Oversize::Passages)->isEnabled(), "There is no question");
        click("way", Oversize::LargerContext);
        WAIT_UNTIL(messages().size() == 2 && !chat().isReplying());
        VERIFY_MENTIONS(promptOf(1), notes.join(u' '));
        QCOMPARE(chat().messages()->firstRemembered(), 0);
    }

    void aForgottenAttachmentIsOfferedAsPassages() {
        settings().context()->set(512);
        open(wordsModel());
        desktop_->outbox().files()->attachFile(
            textFile("notes.txt", {filler(random_, 3), facts[1].sentence, filler(random_, 3)}));
        enter("Read this.");
        WAIT_UNTIL(messages().size() == 2 && !chat().isReplying());
        QVERIFY(!item("forgottenDocuments"));
        send(filler(random_, 10));
        awaitReply();
        VERIFY_MENTIONS(textOf("forgottenDocuments"), "notes.txt");
        click("usePassages");
        QVERIFY(!item("forgottenDocuments"));

        const ChatId id = chat().id();
        show();
        chat().open(id);
        send(facts[1].question);
        awaitReply();
        QCOMPARE(promptOf(5).count("goats."), 1);
        VERIFY_MENTIONS(messages().last().attachments().value(0).text, "eleven goats");
    }
};

QTEST_MAIN(DocumentsTest)
#include "documents_test.moc"
