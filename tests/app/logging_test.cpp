#include "app/desktop/logging.h"
#include "tests/app/fixtures.h"

#include <QTemporaryDir>

using namespace parlor::app;
using namespace parlor::test;

class LoggingTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    QString log() const { return contentsOf(folder_.filePath("parlor.log")); }

private slots:
    void initTestCase() { startLogging(folder_.path()); }

    /// The first three are in the words of Qt's source.
    void aWarningOfQtIsKeptWithoutItsLink_data() {
        QTest::addColumn<QString>("warning");
        QTest::addColumn<QString>("kept");
        QTest::newRow("no browser") << "Unable to detect a web browser to launch 'https://clinic.example/my results'"
                                    << "Unable to detect a web browser to launch '";
        QTest::newRow("no mail program") << "Unable to detect a launcher for 'mailto:results@clinic.example'"
                                         << "Unable to detect a launcher for '";
        QTest::newRow("a broken browser") << "Launch failed (/usr/bin/xdg-open http://clinic.example/results)"
                                          << "Launch failed (/usr/bin/xdg-open ";
        QTest::newRow("no link") << "qrc:/Main.qml:7: Binding loop" << "qrc:/Main.qml:7: Binding loop";
    }

    void aWarningOfQtIsKeptWithoutItsLink() {
        QFETCH(QString, warning);
        QFETCH(QString, kept);
        qWarning("%s", qUtf8Printable(warning));
        VERIFY_MENTIONS(log(), "[warning] " + kept);
        QVERIFY2(!log().contains("clinic") && !log().contains("results"), qPrintable(log()));
    }
};

QTEST_GUILESS_MAIN(LoggingTest)
#include "logging_test.moc"
