#pragma once

#include <QCoreApplication>
#include <QLoggingCategory>
#include <QThread>

namespace parlor::app {

/// Qt finds fault with their style.
inline void excuseMinifiedScripts() {
    QLoggingCategory::setFilterRules("qt.qml.compiler.warning=false\nqt.qml.usedbeforedeclared.warning=false");
}

/// Moves `script`, which runs a JavaScript library, to a thread of its own. Both end with the application.
inline QObject* startScriptThread(const QString& name, QObject* script) {
    static QList<QThread*> threads;
    if (threads.isEmpty()) {
        qAddPostRoutine([] {
            for (QThread* thread : std::exchange(threads, {})) {
                thread->quit();
                thread->wait();
                delete thread;
            }
        });
    }
    auto* thread = threads.emplaceBack(new QThread);
    script->moveToThread(thread);
    QObject::connect(thread, &QThread::finished, script, &QObject::deleteLater);
    thread->setObjectName(name);
    thread->start();
    return script;
}

} // namespace parlor::app
