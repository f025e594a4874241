#pragma once

#include "tests/support/test_data.h"

#include <QCoreApplication>
#include <QDir>
#include <QProcess>
#include <QStandardPaths>
#include <QTest>

namespace parlor::test {

/// Lets this process find the worker that was built with it. The test fails if that cannot be run.
inline void putWorkerOnPath() {
    QVERIFY2(QFileInfo::exists(PARLOR_WORKER), "parlor-worker was not built: install libopenmpi-dev");
    QVERIFY2(!QStandardPaths::findExecutable("mpirun").isEmpty(), "There is no mpirun: install openmpi-bin");
    qputenv("PATH", QFileInfo(PARLOR_WORKER).path().toUtf8() + ':' + qgetenv("PATH"));
}

inline bool hasNamespaces() {
    static const bool has = QProcess::execute("unshare", {"--map-current-user", "--net", "true"}) == 0;
    return has;
}

inline QByteArray processFile(qint64 process, const QString& name) {
    QFile file(QString("/proc/%1/%2").arg(process).arg(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// From its state on.
inline QByteArrayList processStatus(qint64 process) {
    const QByteArray line = processFile(process, "stat");
    return line.mid(line.lastIndexOf(')') + 2).split(' ');
}

/// Those that have ended and were never waited for too.
inline QList<qint64> descendants(qint64 ancestor = QCoreApplication::applicationPid()) {
    QList<qint64> found;
    for (const QString& name : QDir("/proc").entryList({"[1-9]*"}, QDir::Dirs))
        if (const qint64 process = name.toLongLong(); processStatus(process).value(1).toLongLong() == ancestor)
            found << process << descendants(process);
    return found;
}

/// 0 if there is none.
inline qint64 descendantNamed(qint64 ancestor, const QByteArray& name) {
    for (const qint64 process : descendants(ancestor))
        if (processFile(process, "comm") == name + '\n')
            return process;
    return 0;
}

/// Among the workers that this process has started. Throws if there is none.
inline qint64 processOfRank(int rank) {
    for (const qint64 process : descendants())
        if (processFile(process, "environ").split('\0').contains("OMPI_COMM_WORLD_RANK=" + QByteArray::number(rank)))
            return process;
    throw std::runtime_error("There is no such rank.");
}

} // namespace parlor::test

#define SKIP_WITHOUT_NAMESPACES()                                                                                      \
    if (!parlor::test::hasNamespaces())                                                                                \
    QSKIP("Workers need user namespaces, which are off here")
