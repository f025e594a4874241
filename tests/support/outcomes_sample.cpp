#include <QTest>

/// Ends in each way that a test can, for qt_test_test.sh.
class Outcomes : public QObject {
    Q_OBJECT

    static void addRows(const char* other) {
        QTest::addColumn<bool>("isSkipped");
        QTest::newRow("skipping") << true;
        QTest::newRow(other) << false;
    }

private slots:
    void passes() {}
    void skips() { QSKIP("On purpose"); }

    void skipsOneRowAndFailsAnother_data() { addRows("failing"); }
    void skipsOneRowAndFailsAnother() {
        QFETCH(bool, isSkipped);
        if (isSkipped)
            QSKIP("On purpose");
        QFAIL("On purpose");
    }

    void skipsAndQuits_data() { addRows("quitting"); }
    void skipsAndQuits() {
        QFETCH(bool, isSkipped);
        if (isSkipped)
            QSKIP("On purpose");
        std::_Exit(0);
    }

    void passesToo() {}
};

QTEST_APPLESS_MAIN(Outcomes)
#include "outcomes_sample.moc"
