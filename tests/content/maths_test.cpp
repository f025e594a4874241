#include "app/chat/chat_finder.h"
#include "app/content/maths/katex.h"
#include "app/content/maths/typeset.h"
#include "tests/content/shown_message.h"

#include <QQmlExtensionPlugin>
#include <QSignalSpy>
#include <QTextBlock>

Q_IMPORT_QML_PLUGIN(ParlorPlugin)

using namespace parlor::app;
using maths::Box;
using maths::Mark;

namespace {

constexpr int typesettingMs = 60'000;

maths::TypesetPointer typeset(const QString& latex, bool displayed = false) {
    maths::Typesetter typesetter;
    Block block{{}, {Run{.text = latex, .style = displayed ? unsigned(Run::Displayed) : 0, .latex = latex}}};
    if (!typesetter.resolve(block)) {
        typesetter.request();
        QSignalSpy(&typesetter, &maths::Typesetter::finished).wait(typesettingMs);
        typesetter.resolve(block);
    }
    return block.runs[0].typeset;
}

Box boxOf(const QString& latex, bool displayed = false) {
    const maths::TypesetPointer result = typeset(latex, displayed);
    return result ? result->fitted(1000, true) : Box();
}

/// The pixels that differ from the corner's.
QRect inkIn(const QImage& image, const QRect& area) {
    QRect ink;
    const QRect within = area & image.rect();
    for (int y = within.top(); y <= within.bottom(); ++y) {
        for (int x = within.left(); x <= within.right(); ++x) {
            if (std::abs(qGray(image.pixel(x, y)) - qGray(image.pixel(image.rect().bottomRight()))) > 70)
                ink |= QRect(x, y, 1, 1);
        }
    }
    return ink;
}

} // namespace

class MathsTest : public QObject, public parlor::test::ShownMessage {
    Q_OBJECT

    /// Waits until that many formulas are drawn.
    QList<QQuickItem*> showFormulas(const QString& source, int count) {
        show(source);
        return QTest::qWaitFor([&] { return !draw().isNull() && named("formula").size() == count; }, typesettingMs)
                   ? named("formula")
                   : QList<QQuickItem*>();
    }

private slots:
    void initTestCase() { startEngine(); }
    void init() { showWindow(); }
    void cleanup() { window_.reset(); }
    void cleanupTestCase() { engine_.reset(); }

    void aMixedNumberHasItsFractionStacked() {
        const QList<Mark> marks = boxOf(R"(2\frac{1}{2}3)").marks;
        QCOMPARE(marks.size(), 5);
        const auto& [whole, bar, over, under, factor] = std::tie(marks[0], marks[1], marks[2], marks[3], marks[4]);
        QCOMPARE(bar.kind, Mark::Rule);
        QVERIFY(whole.area.top() == 0 && factor.area.top() == 0);
        QVERIFY(over.area.top() < bar.area.top() && bar.area.top() < under.area.top());
        QCOMPARE(over.area.left(), under.area.left());
        QVERIFY(whole.area.left() + 0.5 < bar.area.left() && bar.area.right() < factor.area.left());
    }

    /// The sizes are those of KaTeX's own layout, which follows TeX's with Computer Modern's measures.
    void sizesAreTeXs_data() {
        QTest::addColumn<QString>("latex");
        QTest::addColumn<double>("ascent");
        QTest::addColumn<double>("descent");
        QTest::newRow("fraction") << R"(\frac{a+1}{2})" << 1.32 << 0.69;
        QTest::newRow("root") << R"(\sqrt{\frac{1}{2}})" << 1.65 << 0.79;
        QTest::newRow("scripts") << R"(x_i^2)" << 0.86 << 0.25;
        QTest::newRow("sum") << R"(\sum_{k=0}^{n})" << 1.65 << 1.30;
        QTest::newRow("integral") << R"(\int_0^1)" << 1.56 << 0.91;
        QTest::newRow("limit") << R"(\lim_{h\to 0})" << 0.69 << 0.75;
        QTest::newRow("brackets") << R"(\left(\frac{1}{2}\right))" << 1.45 << 0.95;
        QTest::newRow("binomial") << R"(\binom{n}{k})" << 1.45 << 0.95;
        QTest::newRow("matrix") << R"(\begin{pmatrix}a&b\\c&d\\e&f\end{pmatrix})" << 2.05 << 1.55;
        QTest::newRow("cases") << R"(\begin{cases}a&b\\c&d\end{cases})" << 1.75 << 1.25;
        QTest::newRow("accent") << R"(\hat{A})" << 0.95 << 0.00;
        QTest::newRow("box") << R"(\boxed{x=3})" << 0.98 << 0.34;
    }

    void sizesAreTeXs() {
        QFETCH(QString, latex);
        QFETCH(double, ascent);
        QFETCH(double, descent);
        const Box box = boxOf(latex, true);
        QVERIFY2(std::abs(box.ascent - ascent) < 0.15 && std::abs(box.descent - descent) < 0.15,
                 qPrintable(QString("%1, %2").arg(box.ascent).arg(box.descent)));
    }

    /// Chapter 18 of The TeXbook, in eighteenths of an em.
    void spacesAreTeXs() {
        const auto extra = [](const char* spaced, const char* tight) {
            return qRound((boxOf(spaced).width - boxOf(tight).width) * 18);
        };
        QCOMPARE(extra("1+2", "1{+}2"), 8);
        QCOMPARE(extra("1=2", "1{=}2"), 10);
        QCOMPARE(extra("1=-2", "1={-}2"), 0);
        QCOMPARE(extra("1,2", "1{,}2"), 3);
        QCOMPARE(extra(R"(\sin 2)", R"({\sin}2)"), 3);
        QCOMPARE(extra("x^{1+2}", "x^{1{+}2}"), 0);
    }

    void alignedEquationsLineUp() {
        const QList<Mark> marks = boxOf(R"(\begin{aligned} 123 &= 4 \\ &= 56 \end{aligned})", true).marks;
        QCOMPARE(marks.size(), 8);
        QCOMPARE(marks[3].glyph, marks[5].glyph);
        QCOMPARE(marks[3].area.left(), marks[5].area.left());
    }

    void whatModelsWriteIsTypeset() {
        for (const char* latex :
             {R"(\mathbb{R}\mathcal{Lx}\mathfrak{g}\boldsymbol{\beta}\mathbf{1}\text{если 中文})",
              R"(\ce{2H2 + O2 -> 2H2O})", R"(\begin{equation}a\label{x}\tag{1}\end{equation})",
              R"(\begin{eqnarray}a&=&b\end{eqnarray})", R"(\begin{alignedat}{2}a&=b&c&=d\end{alignedat})",
              R"(\begin{array}{c|c}a&b\\\hline c&d\end{array})",
              R"(\cancel{x}\not\perp\xrightarrow[b]{a}\overrightarrow{AB})",
              R"(\color{red}\sum_{\substack{a\\b}}\left\{x\middle|y\right.\pmod 3)"})
            QVERIFY2(typeset(latex), latex);
        QCOMPARE(boxOf("50% + 1").marks.size(), 5);
    }

    void looseLatexIsSetAsItWasMeant_data() {
        QTest::addColumn<QString>("loose");
        QTest::addColumn<QString>("strict");
        QTest::newRow("signs among words") << R"(\text{max_len R&D #1 in $})" << R"(\text{max\_len R\&D \#1 in \$})";
        QTest::newRow("maths among words") << R"(\text{if $2^n$})" << R"(\text{if }{2^n})";
        QTest::newRow("a dot in a unit") << R"(\text{J·s})" << R"(\text{J\char183\relax s})";
        QTest::newRow("a dot in a product") << "a·b" << R"(a\cdot b)";
        QTest::newRow("prices") << "2 + $3" << R"(2 + \$3)";
        QTest::newRow("words") << R"(Total cost = \sin xy dx)" << R"(Total\ cost=\sin xydx)";
        QTest::newRow("no environment") << R"(a &= b \\ &= c)" << R"(\begin{aligned}a &= b \\ &= c\end{aligned})";
        QTest::newRow("columns") << R"(\begin{array}{@{}*{2}{r}}1&22\\\cline{1-2}33&4\end{array})"
                                 << R"(\begin{array}{rr}1&22\\\hline 33&4\end{array})";
        QTest::newRow("packages") << R"(\sgn\abs{x}\SI{3}{kg})" << R"(\operatorname{sgn}\left|x\right|3\,\mathrm{kg})";
    }

    void looseLatexIsSetAsItWasMeant() {
        QFETCH(QString, loose);
        QFETCH(QString, strict);
        const Box box = boxOf(loose);
        QVERIFY(!box.marks.isEmpty());
        QCOMPARE(box.marks.size(), boxOf(strict).marks.size());
        QCOMPARE(box.width, boxOf(strict).width);
    }

    void aHostileFormulaIsRefused() {
        for (const QString& latex :
             {QString(R"(\def\a#1{\a{#1#1}}\a x)"), QString(R"(\begin{alignat}{999999999}a\end{alignat})"),
              QString(R"(\rule{1em}{99999em})"), QString(R"(\left(\rule{1em}{999999999em}\right))"),
              QString(R"(a\kern99999em b)"), QString(R"(\href{http://127.0.0.1}{a})"),
              QString(R"(\includegraphics{a.png})"), QString("{").repeated(3000) + u'x' + QString("}").repeated(3000),
              QString("x+").repeated(5000)}) {
            const std::clock_t start = std::clock();
            QVERIFY2(!typeset(latex), qPrintable(latex.left(40)));
            QVERIFY(std::clock() - start < 2 * CLOCKS_PER_SEC);
        }
        QVERIFY(typeset("x+y+z"));
    }

    void hugeFormulasStayAsTheirSourcePastAnAllowance() {
        show(QString("$$\\rule{50em}{100em}$$\n").repeated(300));
        QTRY_COMPARE_WITH_TIMEOUT(shown().count(QChar::ObjectReplacementCharacter), 20, typesettingMs);
        QCOMPARE(shown().count("rule"), 280);
    }

    void parsingThatTakesTooLongIsEnded() {
        maths::Katex katex(std::chrono::milliseconds(1));
        QVERIFY(katex.parse(QString("x^2+").repeated(2000)).isEmpty());
        QVERIFY(katex.gaveUp());
    }

    void aWrongFormulaShowsAsItsSource() {
        QCOMPARE(showFormulas(R"($\frac{1}{$ and $\nonesuch{a_1}*b*$ and $q_7$)", 1).size(), 1);
        QCOMPARE(shown(), "$\\frac{1}{$ and $\\nonesuch{a_1}*b*$ and \uFFFC");
    }

    void aFormulaSitsOnTheBaselineAndFollowsSizeAndTheme() {
        int smaller = 0;
        for (const int pixels : {15, 30}) {
            QFont font = body_->property("font").value<QFont>();
            font.setPixelSize(pixels);
            body_->setProperty("font", font);
            window_->setProperty("dark", pixels == 30);
            const QQuickItem* formula = showFormulas(R"(HHH $\mathrm{HHHH}\dfrac{1}{2}$ HHH)", 1).value(0);
            QVERIFY(formula);
            const QImage image = draw();
            const QRect area = areaOf(formula).toRect();
            const QRect letters = inkIn(image, {area.left(), 0, 2 * pixels, 200});
            QCOMPARE(letters.bottom(), inkIn(image, {0, 0, area.left() - 2, 200}).bottom());
            const QRect whole = inkIn(image, {area.left(), 0, area.width(), 200});
            QVERIFY(whole.bottom() > letters.bottom() + pixels / 2 && whole.bottom() <= body_->height());
            QVERIFY(whole.width() > 1.9 * std::exchange(smaller, whole.width()));
        }
        window_->setProperty("dark", false);
    }

    void theBaselineIsTheTextsAtEverySize() {
        for (int pixels = 12; pixels <= 30; ++pixels) {
            QFont font = body_->property("font").value<QFont>();
            font.setPixelSize(pixels);
            body_->setProperty("font", font);
            for (const QString& start : QStringList{"HHH ", "| HHH | ", "Above\n\nHHH "}) {
                const QString rule = start[0] == u'|' ? " |\n|-|-|" : "";
                const QQuickItem* formula = showFormulas(start + R"($\mathrm{HHHH}^2_j$)" + rule, 1).value(0);
                QVERIFY(formula);
                const QImage image = draw();
                const QRect area = areaOf(formula).toRect();
                const int bottom = inkIn(image, {area.left(), 0, 2 * pixels, area.bottom()}).bottom();
                QVERIFY2(bottom == inkIn(image, {0, 0, area.left() - 2, area.bottom()}).bottom(),
                         qPrintable(start + QString::number(pixels)));
            }
        }
    }

    void aSelectionIsCopiedWithItsLatex() {
        const QString source = "Take $2\\frac{1}{2}$ cups, \\(x\\)\\(x\\)\n$$\n\\sqrt{2}\n$$";
        const QString table = "\n| a | b |\n|-|-|\n| $|x|$ | c |";
        QCOMPARE(showFormulas(source + table, 5).size(), 5);
        body_->forceActiveFocus();
        QTest::keyClick(window_.get(), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(window_.get(), Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QGuiApplication::clipboard()->text(), source + "\na\tb\n$|x|$\tc");
        select("\uFFFC cups");
        QCOMPARE(copied(), "$2\\frac{1}{2}$ cups");
    }

    void aSelectionHoldsWhileFormulasArrive() {
        show("A word");
        select("word");
        for (const QChar letter : QString(" and $w_1$, then\n$$w_2$$\nend"))
            extend(letter);
        QTRY_COMPARE_WITH_TIMEOUT(shown().count(QChar::ObjectReplacementCharacter), 2, typesettingMs);
        QCOMPARE(copied(), "word");
    }

    void punctuationStaysWithItsFormula() {
        const QString source = "Some words and $x+y$, then $z$。好";
        QCOMPARE(showFormulas(source, 2).size(), 2);
        const QString whole = shown();
        show({});
        for (const QChar letter : source)
            extend(letter);
        QCOMPARE(shown(), whole);
        for (int width = 100; width < 260; ++width) {
            body_->setWidth(width);
            const QTextLayout* layout = document()->firstBlock().layout();
            for (int line = 1; line < layout->lineCount(); ++line)
                QVERIFY2(!shown()[layout->lineAt(line).textStart()].isPunct(), qPrintable(QString::number(width)));
        }
        draw();
        QVERIFY(std::abs(pointOf(QString("\u200A,")).x() - areaOf(named("formula")[0]).right()) < 3);
        QMetaObject::invokeMethod(body_, "selectAll");
        QCOMPARE(copied(), source);
        auto* text = body_->property("textDocument").value<QQuickTextDocument*>();
        QCOMPARE(ChatFinder::marksIn(text, "y$, then", 0).size(), 1);
    }

    void aLongFormulaIsBrokenIntoLines() {
        const QQuickItem* formula = showFormulas("$$" + QString("a + b = ").repeated(40) + "c$$", 1).value(0);
        QVERIFY(formula);
        QVERIFY(formula->property("fullWidth").toDouble() <= body_->width() && formula->height() > 60);
        QVERIFY(body_->boundingRect().contains(areaOf(formula)));
    }

    void aFormulaThatCannotBreakScrollsToItsEnd() {
        const QString blank = R"(\phantom{)" + QString("x").repeated(300) + "}";
        const QQuickItem* formula = showFormulas("$$" + blank + "H$$", 1).value(0);
        QVERIFY(formula);
        const QRect area = areaOf(formula).toRect().adjusted(0, 0, 0, -14);
        QVERIFY(inkIn(draw(), area).isEmpty());
        turnWheel(formula, {-12'000, 0});
        QVERIFY(inkIn(draw(), area).width() > 10);
    }

    void onlyFormulasInSightHaveItems() {
        show(QString("$$a$$\n\n").repeated(500) + "$$z$$");
        QTRY_VERIFY_WITH_TIMEOUT(!draw().isNull() && !named("formula").isEmpty() && !shown().contains(u'$'),
                                 typesettingMs);
        QVERIFY(named("formula").size() < 50);
        body_->setY(window_->height() - body_->height());
        draw();
        const QList<QQuickItem*> items = named("formula");
        QVERIFY(items.size() < 50 && items.last()->property("source") == "$$z$$");
    }

    void findMarksAFormulaByItsSource() {
        const QQuickItem* formula = showFormulas(R"(First $\alpha^2$, then alpha)", 1).value(0);
        QVERIFY(formula);
        const QVariantList marks =
            ChatFinder::marksIn(body_->property("textDocument").value<QQuickTextDocument*>(), "alpha", 0);
        QCOMPARE(marks.size(), 2);
        QVERIFY(marks[0].toMap()["area"].toRectF().contains(areaOf(formula).center()));
        QVERIFY(marks[1].toMap()["area"].toRectF().contains(pointOf("alpha")));
    }
};

QTEST_MAIN(MathsTest)
#include "maths_test.moc"
