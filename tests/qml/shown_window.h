#pragma once

#include "app/desktop/desktop.h"
#include "tests/app/transferring.h"
#include "tests/engine/models/conversation.h"
#include "tests/qml/off_screen.h"

#include <QDirIterator>
#include <QQuickItem>

namespace parlor::test {

/// The whole QML over the real objects, off screen, with replies that are greedy and 8 tokens long. Any warning fails a
/// test.
class ShownWindow : public OffScreen {
protected:
    void showAfresh() {
        failOnAnyWarning();
        QLocale::setDefault(QLocale("en_US"));
        home_ = std::make_unique<QTemporaryDir>();
        for (const char* variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
            qputenv(variable, home_->path().toUtf8());
        words_ = std::make_unique<ModelCopy>("llama");
        allowOnlyWords(*words_);
        show();
    }

    void close() {
        failOnAnyWarning();
        desktop_.reset();
    }

    /// A tiny model that never ends a reply, and writes no script that the fonts might lack.
    QString wordsModel() const { return QString::fromStdString(words_->path().string()); }

    void show() {
        desktop_.reset();
        desktop_ = std::make_unique<app::Desktop>();
        settings().setWritesTitles(false);
        values().temperature()->set(0);
        values().replyLimit()->set(8);
        desktop_->library().catalogue()->suit({8'000'000'000, 30e9});
        window_ = desktop_->show();
        QVERIFY(window_);
        QVERIFY(QTest::qWaitForWindowActive(window_, patienceMs));
    }

    app::Chat& chat() const { return desktop_->chat(); }
    app::Settings& settings() const { return desktop_->settings(); }
    app::ChatValues& values() const { return *chat().values(); }
    const QList<app::ChatMessage>& messages() const { return chat().messages()->messages(); }

    /// Once the queued work has run, and everything is laid out.
    QList<QQuickItem*> visibleItems() const {
        draw();
        QList<QQuickItem*> items{window_->contentItem()};
        for (qsizetype next = 0; next < items.size(); ++next)
            items += items[next]->childItems();
        items.removeIf([](const QQuickItem* each) { return !each->isVisible(); });
        return items;
    }

    QList<QQuickItem*> itemsNamed(const QString& name) const {
        QList<QQuickItem*> items = visibleItems();
        items.removeIf([&](const QQuickItem* each) { return each->objectName() != name; });
        return items;
    }

    QQuickItem* item(const QString& name, int index = 0) const { return itemsNamed(name).value(index); }

    /// In reading order. A list makes its rows in any.
    QList<QQuickItem*> itemsFromTheTop(const QString& name) const {
        QList<QQuickItem*> items = itemsNamed(name);
        std::ranges::sort(items, {},
                          [](const QQuickItem* each) { return std::pair(areaOf(each).y(), areaOf(each).x()); });
        return items;
    }

    QStringList textsOf(const QString& name, const char* property = "text") const {
        QStringList texts;
        for (const QQuickItem* each : itemsFromTheTop(name))
            texts << each->property(property).toString();
        return texts;
    }

    void clickFromTheTop(const QString& name, int index, Qt::KeyboardModifiers modifiers = {}) const {
        click(name, static_cast<int>(itemsNamed(name).indexOf(itemsFromTheTop(name).value(index))), modifiers);
    }

    /// The names of the files in the home that hold a text, in UTF-8 or UTF-16.
    QStringList filesHolding(const QString& text) const {
        const QByteArray wide(reinterpret_cast<const char*>(text.utf16()), 2 * text.size());
        QStringList names;
        for (QDirIterator file(home_->path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             file.hasNext();)
            if (const QByteArray bytes = contentsOf(file.next()); bytes.contains(text.toUtf8()) || bytes.contains(wide))
                names << file.fileName();
        return names;
    }

    QString textOf(const QString& name) const {
        const QQuickItem* found = item(name);
        return found != nullptr ? found->property("text").toString() : "(no " + name + ")";
    }

    static QRectF areaOf(const QQuickItem* target) { return target->mapRectToScene(target->boundingRect()); }

    void click(const QString& name, int index = 0, Qt::KeyboardModifiers modifiers = {}) const {
        const QQuickItem* target = item(name, index);
        QVERIFY2(target, qPrintable(name));
        QTest::mouseClick(window_, Qt::LeftButton, modifiers, areaOf(target).center().toPoint());
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
        visibleItems();
        QTest::keyClick(window_, key, modifiers);
    }

    void type(const QString& text) const {
        visibleItems();
        sendKeys(text);
    }

    void enter(const QString& text) const {
        type(text);
        press(Qt::Key_Return);
    }

    void showSettings(const QString& page) const {
        press(Qt::Key_S, Qt::AltModifier);
        click(page);
    }

    void awaitFiles() const {
        const app::UnsentFiles& files = *desktop_->outbox().files();
        WAIT_UNTIL(!files.isReading() && !files.isCounting());
    }

    void open(const QString& model) const {
        desktop_->models().open(model);
        WAIT_UNTIL(desktop_->models().path() == model);
    }

    void send(const QString& text) const {
        chat().setUnsentText(text);
        chat().send();
    }

    void awaitReply() const { WAIT_UNTIL(!chat().isReplying()); }

    std::unique_ptr<QTemporaryDir> home_;
    std::unique_ptr<ModelCopy> words_;
    std::unique_ptr<app::Desktop> desktop_;
};

} // namespace parlor::test
