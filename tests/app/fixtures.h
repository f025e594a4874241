#pragma once

#include "tests/support/test_data.h"
#include "tests/support/warnings.h"

#include <QFile>
#include <QTest>

namespace parlor::test {

/// Only a hang should reach this, however slow the machine.
constexpr int patienceMs = 120'000;

inline QString tinyModelFolder() {
    return QString::fromStdString(referenceData("models/llama").string());
}

inline QString tinyModelFile() {
    return tinyModelFolder() + "/model.gguf";
}

inline QByteArray contentsOf(const QString& file) {
    QFile in(file);
    return in.open(QIODevice::ReadOnly) ? in.readAll() : QByteArray();
}

/// Returns the path, for use in place.
inline QString saved(const QString& file, const QByteArray& bytes) {
    writeFile(file.toStdString(), bytes.toStdString());
    return file;
}

} // namespace parlor::test

#define WAIT_UNTIL(condition) QVERIFY2(QTest::qWaitFor([&] { return condition; }, parlor::test::patienceMs), #condition)

#define VERIFY_MENTIONS(text, part) VERIFY_CONTAINS(QString(text).toStdString(), QString(part).toStdString())
