#pragma once

#include "app/content/message_document.h"
#include "app/desktop/graphics.h"
#include "app/desktop/icon_provider.h"
#include "tests/support/warnings.h"

#include <QClipboard>
#include <QQmlComponent>
#include <QQmlEngine>
#include <QQuickItem>
#include <QQuickWindow>
#include <QTest>

namespace parlor::test {

/// A MessageText alone in a window, off screen. Any warning fails a test.
class ShownMessage {
public:
    static void initMain() { qputenv("QT_QPA_PLATFORM", "offscreen"); }

protected:
    void startEngine() {
        qputenv("QT_QUICK_BACKEND", "software");
        app::setUpGraphics();
        engine_ = std::make_unique<QQmlEngine>();
        engine_->addImportPath("qrc:/qt/qml");
        engine_->addImageProvider("icon", new app::IconProvider);
    }

    void showWindow() {
        failOnAnyWarning();
        QQmlComponent component(engine_.get());
        component.setData(
            "import QtQuick; import Parlor\n"
            "Window { property bool dark; color: Theme.background; width: 700; height: 900; visible: true\n"
            "onDarkChanged: Theme.dark = dark\n"
            "Flickable { id: chat; objectName: 'chat'; anchors.fill: parent; contentHeight: 2000\n"
            "MessageText { width: 700; markdown: true } } WheelScroller { view: chat } }",
            QUrl("qrc:/Test.qml"));
        window_.reset(qobject_cast<QQuickWindow*>(component.create()));
        QVERIFY2(window_, qPrintable(component.errorString()));
        QVERIFY(QTest::qWaitForWindowExposed(window_.get()));
        body_ = named("messageText").value(0);
    }

    /// Once the queued work has run.
    QImage draw() const {
        for (int round = 0; round < 3; ++round)
            QCoreApplication::processEvents();
        return window_->grabWindow();
    }

    QList<QQuickItem*> named(const QString& name) const {
        QList<QQuickItem*> items{window_->contentItem()};
        for (qsizetype next = 0; next < items.size(); ++next)
            items += items[next]->childItems();
        items.removeIf([&](const QQuickItem* each) { return each->objectName() != name; });
        return items;
    }

    static QRectF areaOf(const QQuickItem* item) { return item->mapRectToScene({{}, item->size()}); }

    static QTextDocument* documentOf(const QQuickItem* editor) {
        return editor->property("textDocument").value<QQuickTextDocument*>()->textDocument();
    }

    void turnWheel(const QQuickItem* over, QPoint angle, Qt::KeyboardModifiers keys = {}) const {
        const QPointF point = areaOf(over).center();
        QWheelEvent event(point, window_->mapToGlobal(point), {}, angle, {}, keys, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(window_.get(), &event);
    }

    void show(const QString& source) { body_->setProperty("source", source); }
    void extend(const QString& text) { show(body_->property("source").toString() + text); }
    QTextDocument* document() { return documentOf(body_); }
    QString shown() { return document()->toPlainText(); }
    int positionOf(const QString& text) { return int(shown().indexOf(text)); }

    void select(const QString& text) {
        const int start = positionOf(text);
        QMetaObject::invokeMethod(body_, "select", Q_ARG(int, start), Q_ARG(int, start + int(text.size())));
    }

    QString copied() {
        QMetaObject::invokeMethod(body_, "copy");
        return QGuiApplication::clipboard()->text();
    }

    QPoint pointOf(const QString& text) {
        QRectF place;
        QMetaObject::invokeMethod(body_, "positionToRectangle", Q_RETURN_ARG(QRectF, place),
                                  Q_ARG(int, positionOf(text) + 1));
        return body_->mapToScene(place.center()).toPoint();
    }

    std::unique_ptr<QQmlEngine> engine_;
    std::unique_ptr<QQuickWindow> window_;
    QQuickItem* body_ = nullptr;
};

} // namespace parlor::test
