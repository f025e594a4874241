#include "tests/qml/shown_window.h"

#include <QScreen>

using namespace parlor::app;
using namespace parlor::test;

/// A laptop's screen of 1366×768 at scale 2, which leaves 683×384.
class SmallScreenTest : public QObject, public ShownWindow {
    Q_OBJECT

    /// With room for a title bar.
    bool fitsTheScreen(QSize size) const {
        const QSize screen = window_->screen()->availableSize();
        return size.width() <= screen.width() && size.height() + 30 <= screen.height();
    }

    /// Empty if each control that cannot be scrolled to is within the window, and within its sheet.
    QString strayControl() const {
        for (const QQuickItem* each : visibleItems()) {
            if (!each->inherits("QQuickAbstractButton") && !each->inherits("QQuickTextInput"))
                continue;
            const QQuickItem* frame = each;
            while (frame->parentItem() != nullptr && !frame->inherits("QQuickFlickable") &&
                   !frame->inherits("QQuickPopupItem"))
                frame = frame->parentItem();
            const QRectF room = areaOf(frame) & QRectF({}, window_->size());
            if (!frame->inherits("QQuickFlickable") && !room.contains(areaOf(each)))
                return each->objectName() + u' ' + each->metaObject()->className();
        }
        return {};
    }

public:
    static void initMain() {
        ShownWindow::initMain();
        useScreenOf({1366, 768});
        qputenv("QT_SCALE_FACTOR", "2");
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void theFirstAndTheSmallestSizesFit() {
        QCOMPARE(window_->screen()->size(), QSize(683, 384));
        QVERIFY(fitsTheScreen(window_->size()));
        QVERIFY(fitsTheScreen(window_->minimumSize()));
    }

    void aSizeFromALargerScreenIsCutDown() {
        settings().setWindowSize({2400, 1300});
        show();
        QVERIFY(fitsTheScreen(window_->size()));
    }

    void everySheetFits() {
        open(wordsModel());
        window_->resize(window_->minimumSize());
        QVERIFY(fitsTheScreen(window_->size()));
        QCOMPARE(strayControl(), "");
        for (const char* folder : {"Desktop", "Documents", "Downloads"})
            QVERIFY(QDir(home_->path()).mkdir(folder));
        for (const QKeyCombination keys : {Qt::ControlModifier | Qt::Key_Comma, Qt::ControlModifier | Qt::Key_Slash,
                                           Qt::AltModifier | Qt::Key_S, Qt::AltModifier | Qt::Key_A}) {
            const auto before = visibleItems();
            press(keys.key(), keys.keyboardModifiers());
            QVERIFY(visibleItems() != before);
            QCOMPARE(strayControl(), "");
            press(Qt::Key_Escape);
        }
        click("newProject");
        QCOMPARE(strayControl(), "");
        press(Qt::Key_Escape);
        press(Qt::Key_O, Qt::ControlModifier);
        for (const char* page : {"On this computer", "Get a model", "Folders and token"}) {
            click(page);
            QCOMPARE(strayControl(), "");
        }
        QCOMPARE_GT(item("libraryFolders")->height(), 60);
        press(Qt::Key_L, Qt::ControlModifier);
        QVERIFY(item("pickButton"));
        QCOMPARE(strayControl(), "");
    }
};

QTEST_MAIN(SmallScreenTest)
#include "small_screen_test.moc"
