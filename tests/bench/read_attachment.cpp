// read_attachment FILE: prints what a model would read of an attached file, and how long the reading took.

#include "app/content/attachments/reader.h"

#include <QCoreApplication>
#include <QElapsedTimer>

#include <fmt/core.h>

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    QElapsedTimer timer;
    timer.start();
    const parlor::app::Attachment attachment = parlor::app::readAttachment(QCoreApplication::arguments().value(1));
    fmt::print(stderr, "Read in {} ms. {}\n", timer.elapsed(), attachment.caution().toStdString());
    fmt::print("{}\n", attachment.promptText().toStdString());
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
}
