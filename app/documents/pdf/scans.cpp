// Poppler's pdftoppm draws them. As a program of its own, it can be stopped, and a crash in it costs nothing.

#include "app/documents/pdf/scans.h"

#include "app/documents/refusal.h"
#include "app/storage/paths.h"
#include "app/system/child_program.h"
#include "engine/base/system/process.h"

#include <QDeadlineTimer>
#include <QStandardPaths>

namespace parlor::app {
namespace {

QString findPdfDrawer() {
    constexpr auto name = "pdftoppm";
    // A package that carries its own has it beside the programs.
    for (const QStringList& folders : {QStringList(toQString(thisProgram().parent_path())), QStringList()})
        if (QString program = QStandardPaths::findExecutable(name, folders); !program.isEmpty())
            return program;
    throw Refusal(
        Refusal::tr("Its pages are pictures, which Parlor draws with pdftoppm. Install Poppler's utilities."));
}

/// The file goes through a pipe, since a temporary chat's must not reach the disk.
QImage drawPdfPage(const QString& program, const QByteArray& bytes, int page, const std::stop_token& stop) {
    constexpr auto longerSide = "1680"; // About 150 dots an inch on A4, where small print is still clear.
    constexpr int betweenLooksMs = 50;
    const QString number = QString::number(page);
    QProcess drawer;
    auto group = std::make_unique<ChildGroup>(drawer);
    drawer.start(program, {"-q", "-f", number, "-l", number, "-cropbox", "-scale-to", longerSide, "-"});
    if (!drawer.waitForStarted())
        throw Refusal(Refusal::tr("%1 cannot be started: %2.").arg(program, drawer.errorString()));
    drawer.write(bytes);
    drawer.closeWriteChannel();

    const QDeadlineTimer deadline(std::chrono::minutes(1));
    while (drawer.state() != QProcess::NotRunning && !stop.stop_requested() && !deadline.hasExpired())
        drawer.waitForFinished(betweenLooksMs);
    const bool isLate = drawer.state() != QProcess::NotRunning;
    group.reset();
    drawer.waitForFinished();
    if (stop.stop_requested())
        throw Cancelled();
    if (isLate)
        throw Refusal(Refusal::tr("Page %1 takes more than a minute to draw.").arg(page));
    // 1 and 99 stand for a file that it cannot read.
    if (const int status = drawer.exitCode();
        drawer.exitStatus() == QProcess::CrashExit || (status != 0 && status != 1 && status != 99))
        throw Refusal(
            Refusal::tr("%1 failed on page %2, with status %3.").arg(program, number, QString::number(status)));
    return QImage::fromData(drawer.readAllStandardOutput(), "ppm");
}

} // namespace

QList<PictureFile> drawPdfPages(const QByteArray& bytes, const QList<int>& pages, const std::stop_token& stop) {
    const QString program = findPdfDrawer();
    QList<PictureFile> pictures;
    for (const int page : pages) {
        const QImage image = drawPdfPage(program, bytes, page, stop);
        if (image.isNull())
            refuseAsDamaged();
        pictures << PictureFile::of(image, true);
    }
    return pictures;
}

} // namespace parlor::app
