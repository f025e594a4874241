#include "engine/decode/loop_watch.h"
#include "tests/engine/text/chat_support.h"

#include <QTest>

using namespace parlor;
using namespace parlor::test;

namespace {

/// Six tokens.
const QString promise = "I will not talk again.";

QString numbered(const QString& line, int count) {
    QString text;
    for (int number = 0; number < count; ++number)
        text += line.arg(number);
    return text;
}

} // namespace

class LoopWatchTest : public QObject {
    Q_OBJECT

private slots:
    void endsOnlyAReplyThatRepeatsUnasked_data() {
        QTest::addColumn<QString>("request");
        QTest::addColumn<QString>("reply");
        QTest::addColumn<int>("endsAfter"); // Tokens; 0 for never.

        const QString asked = "Write 'i will not talk again' ";
        const QString zeros = "[" + QString("0,").repeated(60) + "]\n";
        QTest::newRow("a sentence") << "Hello" << promise.repeated(1000) << 1024;
        QTest::newRow("after a sound start") << "Hello" << "xyz" + promise.repeated(1000) << 3 + 1024;
        QTest::newRow("a long passage") << "Hello" << numbered("x%1", 300).repeated(9) << 4 * 1090;
        QTest::newRow("one sign") << "Hello" << QString("!").repeated(9000) << 2048;
        QTest::newRow("a number that counts something else") << "Write 900 words" << promise.repeated(1000) << 1024;
        QTest::newRow("a document's words")
            << asked + "900 times." + QString(1000, u' ') + "Sum up." << promise.repeated(1000) << 1024;
        QTest::newRow("far more than asked") << asked + "400 times" << promise.repeated(1000) << 500 * 6;

        QTest::newRow("asked for in figures") << asked + "1,000 times" << promise.repeated(1100) << 0;
        QTest::newRow("with a separator") << asked + "1,200 times" << promise.repeated(1200) << 0;
        QTest::newRow("a year") << asked + "in 2022" << promise.repeated(1000) << 2048;
        QTest::newRow("a large number") << asked + "for 50000 pounds" << promise.repeated(2000) << 8192;
        QTest::newRow("asked for in words") << asked + "three hundred times" << promise.repeated(300) << 0;
        QTest::newRow("a matrix") << "An empty grid of 60x60" << zeros.repeated(60) << 0;
        QTest::newRow("a list") << "Hello" << numbered("%1. " + promise + "\n", 1000) << 0;
        QTest::newRow("a table") << "Hello" << numbered("|%1|n/a|n/a|n/a|n/a|n/a|\n", 500) << 0;
        QTest::newRow("code") << "Hello" << numbered("case %1:\n\treturn;\n", 500) << 0;
        QTest::newRow("a chorus") << "Hello" << numbered(promise.repeated(100) + "x%1", 20) << 0;
    }

    void endsOnlyAReplyThatRepeatsUnasked() {
        QFETCH(QString, request);
        QFETCH(QString, reply);
        // Any other byte is a token.
        const TinyModel model({.markers = {" will", " not", " talk", " again"}});
        LoopWatch watch(model.tokenizer, request.toStdString());
        const std::vector<Token> tokens = model.tokenizer.encode(reply.toStdString());
        int endsAfter = 0;
        for (int index = 0; endsAfter == 0 && index < std::ssize(tokens); ++index)
            endsAfter = watch.push(tokens[index]) ? index + 1 : 0;
        QTEST(endsAfter, "endsAfter");
    }
};

QTEST_GUILESS_MAIN(LoopWatchTest)
#include "loop_watch_test.moc"
