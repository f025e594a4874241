#include "tests/qml/shown_window.h"

#include <QAbstractTextDocumentLayout>
#include <QClipboard>
#include <QFontMetricsF>
#include <QQmlExtensionPlugin>
#include <QQuickTextDocument>
#include <QSignalSpy>
#include <QTextBlock>

Q_IMPORT_QML_PLUGIN(ParlorPlugin)

using namespace parlor::app;

namespace {

const QString longLine = "first = 1; " + QString("some = more; ").repeated(30) + "last = 2";

} // namespace

class CodeWindowTest : public QObject, public parlor::test::ShownWindow {
    Q_OBJECT

    Conversation staged_;
    QQuickItem* body_ = nullptr;

    void stage(const QString& text, MessageRole role = MessageRole::Assistant) {
        staged_ = {};
        staged_.leaf = 1;
        staged_.add({.id = 1, .role = role, .parts = {TextPart{text}}});
        chat().messages()->show(staged_);
        body_ = item("messageText");
    }

    void extendStaged(const QString& text) {
        extend(staged_.at(1).parts, {TextPart{text}});
        chat().messages()->update(staged_.at(1));
        draw();
    }

    QTextDocument* document() const {
        return body_->property("textDocument").value<QQuickTextDocument*>()->textDocument();
    }

    int positionOf(const QString& text) const { return int(document()->toPlainText().indexOf(text)); }

    /// Before the text's first character, or `further` on.
    QPoint pointOf(const QString& text, int further = 0) const {
        QRectF place;
        QMetaObject::invokeMethod(body_, "positionToRectangle", Q_RETURN_ARG(QRectF, place),
                                  Q_ARG(int, positionOf(text) + further));
        return body_->mapToScene(place.center()).toPoint();
    }

    /// A TextEdit's bounding rectangle is that of its text.
    QRectF room() const { return body_->mapRectToScene({{}, body_->size()}); }
    bool isInSight(const QString& text) const { return room().contains(pointOf(text, 1)); }

    bool isMonospaced(const QString& text) const {
        QTextCursor cursor(document());
        cursor.setPosition(positionOf(text) + 1);
        const QFontMetricsF metrics(cursor.charFormat().font().resolve(document()->defaultFont()));
        return metrics.horizontalAdvance(u'i') == metrics.horizontalAdvance(u'W');
    }

    void turnWheel(QPoint point, QPoint angle) const {
        QWheelEvent event(point, window_->mapToGlobal(point), {}, angle, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(window_, &event);
        draw();
    }

    QString copied() const {
        press(Qt::Key_C, Qt::ControlModifier);
        return QGuiApplication::clipboard()->text();
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void copyStaysInViewWhileItsCodeDoes() {
        const QString code = QString("line\n").repeated(200) + longLine;
        stage("Before\n```\n" + code + "\n```\n" + QString("After\n\n").repeated(40));
        const QRectF view = areaOf(item("transcript"));
        QVERIFY(pointOf("first").y() < view.top());
        QVERIFY(areaOf(item("copyCode")).bottom() < view.top());

        turnWheel(view.center().toPoint(), {0, 4000});
        QVERIFY(pointOf("line").y() < view.top() && pointOf("first").y() > view.bottom());
        QVERIFY(view.contains(areaOf(item("copyCode"))));
        QVERIFY(view.contains(areaOf(item("sideScrollBar")).center()));
        click("copyCode");
        QCOMPARE(QGuiApplication::clipboard()->text(), code);

        turnWheel(view.center().toPoint(), {0, 40'000});
        QVERIFY(areaOf(item("copyCode")).top() > pointOf("Before").y());
        QVERIFY(areaOf(item("copyCode")).bottom() < pointOf("line").y());
    }

    void aLongLineScrollsAndNothingElseDoes() {
        stage("Before\n\n1. Item\n   ```\n   " + longLine + "\n   ```\n\n```\nother = " + QString(300, u'x') + "\n```");
        QCOMPARE(pointOf("last").y(), pointOf("first").y());
        QVERIFY(isInSight("first") && !isInSight("last"));
        const QImage before = window_->grabWindow();
        const QList<QPoint> others{pointOf("Before"), pointOf("other")};

        turnWheel(pointOf("first"), {-40'000, 0});
        QVERIFY(!isInSight("first") && isInSight("last"));
        QCOMPARE((QList<QPoint>{pointOf("Before"), pointOf("other")}), others);
        const QImage after = window_->grabWindow();
        const QRect line(int(room().center().x()), pointOf("last").y() - 6, 200, 12);
        QVERIFY(after.copy(line) != before.copy(line));
        // Beside the message, there is only the window's own colour.
        for (const QImage& image : {before, after}) {
            for (const double x : {room().left() - 13, room().right() + 5}) {
                const QImage beside = image.copy(int(x), line.top(), 12, 12);
                QImage blank = beside;
                blank.fill(window_->color());
                QCOMPARE(beside, blank);
            }
        }
    }

    void aSelectionRunsFromProseIntoScrolledCode() {
        stage("Before\n```\nshort\n" + longLine + "\n```\nAfter");
        turnWheel(pointOf("first"), {-40'000, 0});
        QTest::mousePress(window_, Qt::LeftButton, {}, pointOf("fore"));
        QTest::mouseMove(window_, {pointOf("last").x(), pointOf("short").y()});
        QVERIFY(isInSight("last"));
        QTest::mouseMove(window_, pointOf("last", 4));
        QTest::mouseRelease(window_, Qt::LeftButton, {}, pointOf("last", 4));
        QCOMPARE(copied(), "fore\nshort\n" + longLine.chopped(4));
    }

    void theKeysReachTheEndOfALongLine() {
        stage("```\n" + longLine + "\n```");
        const int start = pointOf("first").x();
        QTest::mouseClick(window_, Qt::LeftButton, {}, pointOf("some"));
        press(Qt::Key_Right);
        QCOMPARE(pointOf("first").x(), start - 60);

        QTest::mouseMove(window_, {1, 1});
        item("composer")->forceActiveFocus();
        body_->forceActiveFocus();
        press(Qt::Key_End);
        QVERIFY(isInSight("last"));
        press(Qt::Key_Home);
        QCOMPARE(pointOf("first").x(), start);

        for (int tab = 0; tab < 2 && window_->activeFocusItem() != item("codeScroller"); ++tab)
            press(Qt::Key_Tab);
        press(Qt::Key_Right);
        QCOMPARE(pointOf("first").x(), start - 60);
    }

    void findScrollsToItsMatchAndTheMarkFollows() {
        stage("```\n" + longLine + "\n```");
        QVERIFY(!isInSight("last"));
        press(Qt::Key_F, Qt::ControlModifier);
        type("last");
        WAIT_UNTIL(item("currentMatch"));
        QVERIFY(isInSight("last"));
        QCOMPARE_LT(std::abs(areaOf(item("currentMatch")).left() - pointOf("last").x()), 3);
        turnWheel(pointOf("last"), {100, 0});
        QCOMPARE_LT(std::abs(areaOf(item("currentMatch")).left() - pointOf("last").x()), 3);
    }

    void codeStaysScrolledAsItGrowsAndIsColoured() {
        stage("```python\n" + longLine);
        const int start = pointOf("first").x();
        turnWheel(pointOf("first"), {-200, 0});
        QCOMPARE(pointOf("first").x(), start - 120);
        for (const char* piece : {"0", "\nreturn", " 1\n"}) {
            extendStaged(piece);
            QCOMPARE(pointOf("first").x(), start - 120);
        }
        WAIT_UNTIL(!document()->findBlock(positionOf("return")).layout()->formats().isEmpty());
        draw();
        QCOMPARE(pointOf("return").x(), start - 120);
        const double left = room().left();
        window_->resize(800, 600);
        draw();
        QCOMPARE(pointOf("return").x() - room().left(), start - 120 - left);
    }

    void proseStillWrapsBelowALongLine() {
        stage("```\n" + longLine + "\n```\n");
        extendStaged("After " + QString("some words ").repeated(30) + "end");
        QCOMPARE_GT(pointOf("end").y(), pointOf("After").y());
    }

    void scrolledCodeThatGrowsIsDrawnAgainOnlyAtItsEnd() {
        stage("```\n" + QString("line\n").repeated(300) + longLine + "\nend");
        turnWheel(pointOf("first"), {-200, 0});
        const QSignalSpy redrawn(document()->documentLayout(), &QAbstractTextDocumentLayout::updateBlock);
        extendStaged("less");
        WAIT_UNTIL(positionOf("endless") > 0);
        draw();
        QCOMPARE(pointOf("endless").x(), pointOf("first").x());
        QVERIFY(!isInSight("first"));
        QCOMPARE_LT(redrawn.size(), 5);
    }

    void theUsersCodeIsMonospacedAndNothingVanishes_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("inline") << "Why is `CODE` **not** PROSE?";
        QTest::newRow("double") << "``a ` CODE`` PROSE `";
        QTest::newRow("fenced") << "Look:\n```c++\n\tif (a)\n\n  CODE;\n```\nPROSE";
        QTest::newRow("tildes") << "~~~\nCODE\n~~~\n~~~~~~~~\nPROSE";
        QTest::newRow("never closed") << "PROSE\n```\na\nCODE";
        QTest::newRow("nested") << "````md\n```sh\na\n```\nCODE\n````\nPROSE";
        QTest::newRow("opened after words") << "PROSE: ```py\nCODE\n```";
        QTest::newRow("closed after code") << "```\nCODE```\nPROSE";
        QTest::newRow("words after the fence") << "```\nCODE\n``` PROSE";
        QTest::newRow("on one line") << "```CODE```\nPROSE";
        QTest::newRow("stray backtick") << "It`s PROSE\nand `CODE`";
        QTest::newRow("right to left") << "שלום PROSE\n```\nCODE\n```";
    }

    void theUsersCodeIsMonospacedAndNothingVanishes() {
        QFETCH(QString, text);
        stage(text, MessageRole::User);
        QVERIFY(isMonospaced("CODE"));
        QVERIFY(!isMonospaced("PROSE"));
        for (const char* word : {"CODE", "PROSE"})
            QVERIFY(areaOf(body_->parentItem()).contains(pointOf(word)));
        body_->forceActiveFocus();
        press(Qt::Key_A, Qt::ControlModifier);
        QCOMPARE(copied(), text);
    }
};

QTEST_MAIN(CodeWindowTest)
#include "code_window_test.moc"
