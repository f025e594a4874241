#include "engine/base/paths.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/file_identity.h"
#include "engine/base/system/mapped_file.h"
#include "engine/base/system/memory.h"
#include "engine/base/system/pages.h"
#include "engine/base/system/private_file.h"
#include "engine/base/system/process.h"
#include "engine/base/system/replace_file.h"
#include "engine/base/system/shared_library.h"
#include "tests/support/test_data.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>
#include <QThread>

#include <algorithm>
#include <array>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

fs::path pathOf(const QString& name) {
    return pathFromUtf8(name.toStdString());
}

QByteArray contentsOf(const QString& name) {
    QFile file(name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : "unreadable";
}

} // namespace

/// What each system's folder in base/system must do alike. Qt is the witness.
class SystemTest : public QObject {
    Q_OBJECT

    QTemporaryDir temporary_;
    /// In no code page, and longer than Windows' 260 characters.
    const QDir folder_{temporary_.filePath("Модели é 東京 🙂/" + QString(150, u'a') + u'/' + QString(150, u'b'))};
    const QString name_ = folder_.filePath("вес é.gguf");

private slots:
    void init() {
        QVERIFY(QDir(folder_).removeRecursively());
        QVERIFY(QDir().mkpath(folder_.path()));
    }

    void aReplacedFileKeepsItsBytesAndLeavesNoOther() {
        const QByteArray bytes("a\r\nb\n\x1A\0c", 8);
        replaceFile(pathOf(name_), "before");
        replaceFile(pathOf(name_), bytes.toStdString());
        QCOMPARE(contentsOf(name_), bytes);
        QCOMPARE(std::string(MappedFile(pathOf(name_)).text()), bytes.toStdString());

        FileReplacement(pathOf(name_)).write("never committed");
        QCOMPARE(contentsOf(name_), bytes);
        QCOMPARE(folder_.entryList(QDir::Files | QDir::Hidden), QStringList("вес é.gguf"));
    }

    void anEmptyFileIsMappedAndAFolderIsNot() {
        replaceFile(pathOf(name_), "");
        QVERIFY(MappedFile(pathOf(name_)).bytes().empty());
        VERIFY_CONTAINS(errorFrom([&] { const MappedFile file(pathOf(folder_.path())); }), "not an ordinary file");
    }

    void anErrorSpellsTheFilesName() {
        VERIFY_CONTAINS(errorFrom([&] { const MappedFile file(pathOf(name_)); }), "вес é.gguf");
        VERIFY_CONTAINS(errorFrom([&] { replaceFile(pathOf(name_) / "東京", ""); }), "東京");
    }

    void aFileIsKnownAfterARenameAndNotAfterAChange() {
        const QString other = folder_.filePath("other");
        replaceFile(pathOf(name_), "one");
        const std::optional<FileIdentity> identity = identityOf(pathOf(name_));
        const std::string stamp = MappedFile(pathOf(name_)).stamp();
        QCOMPARE(MappedFile(pathOf(name_)).stamp(), stamp);

        QVERIFY(QFile::rename(name_, other));
        QVERIFY(!identityOf(pathOf(name_)));
        QVERIFY(identity && identityOf(pathOf(other)) == identity);
        replaceFile(pathOf(name_), "two");
        QVERIFY(identityOf(pathOf(name_)) != identity);
        QVERIFY(MappedFile(pathOf(name_)).stamp() != stamp);
    }

    void aPrivateFileIsWrittenAtItsOffsets() {
        PrivateFile file(pathOf(name_));
        const std::string_view text = "abc\n";
        file.write(2, std::as_bytes(std::span(text)));
        file.write(0, std::as_bytes(std::span(text).first(1)));
        QCOMPARE(contentsOf(name_), QByteArray("a\0abc\n", 6));
        file.truncate(5);
        std::array<char, 3> read{};
        QVERIFY(file.read(2, std::as_writable_bytes(std::span(read))));
        QCOMPARE(std::string(read.begin(), read.end()), "abc");
        QVERIFY(!file.read(3, std::as_writable_bytes(std::span(read))));
    }

    void pagesAreAlignedZeros() {
        const Pages pages(3 * pageBytes() + 1);
        QCOMPARE(reinterpret_cast<std::uintptr_t>(pages.data()) % pageBytes(), 0);
        QCOMPARE(std::count(pages.data<char>(), pages.data<char>() + pages.size(), 0), 3 * pageBytes() + 1);
        VERIFY_CONTAINS(errorFrom([] { const Pages all(std::size_t{1} << 60); }), "not enough memory");
    }

    void theMachineIsDescribed() {
        QCOMPARE(logicalCores(), QThread::idealThreadCount());
        const CoreCounts cores = coreCounts();
        QVERIFY(0 < cores.performance && cores.performance <= cores.physical && cores.physical <= cores.logical);
        QVERIFY(0 < freeMemory() && freeMemory() <= installedMemory());
        QCOMPARE(QFileInfo(QString::fromStdString(toUtf8(thisProgram()))),
                 QFileInfo(QCoreApplication::applicationFilePath()));
        QCOMPARE(QString::fromStdString(thisHostName()).toLower(), QSysInfo::machineHostName().toLower());
    }

    void aMissingLibraryHasNoFunctions() { QCOMPARE(findInLibrary("parlor-absent", 1, "malloc"), nullptr); }
};

QTEST_GUILESS_MAIN(SystemTest)
#include "system_test.moc"
