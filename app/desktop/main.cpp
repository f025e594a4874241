#include "app/desktop/desktop.h"
#include "app/desktop/graphics.h"
#include "app/desktop/logging.h"
#include "app/desktop/session.h"
#include "app/desktop/single_instance.h"
#include "app/files/file_kind.h"
#include "app/library/core/model_names.h"
#include "app/settings/translation.h"
#include "app/storage/paths.h"
#include "engine/session/engine.h"

#include <QCommandLineParser>
#include <QFileInfo>
#include <QGuiApplication>
#include <QQuickWindow>

#include <clocale>
#include <cstdio>
#include <memory>

using namespace parlor::app;

namespace {

/// Help and the version are printed without a display.
std::unique_ptr<QCoreApplication> makeApplication(int& argc, char** argv) {
    if (argc == 2 && QByteArrayList{"-h", "--help", "-v", "--version"}.contains(argv[1]))
        return std::make_unique<QCoreApplication>(argc, argv);
    return std::make_unique<QGuiApplication>(argc, argv);
}

/// Throws an Error for what is neither a file nor the name of one model.
QUrl locationOf(const QString& given) {
    if (given.isEmpty() || given.contains("://"))
        return {given};
    return QUrl::fromLocalFile(QFileInfo(toQString(locateModel(pathOf(given)))).absoluteFilePath());
}

} // namespace

int main(int argc, char** argv) {
    parlor::prepareProcess(argv);

    QGuiApplication::setApplicationName("parlor");
    QGuiApplication::setApplicationDisplayName("Parlor");
    QGuiApplication::setApplicationVersion(PARLOR_VERSION);
    QGuiApplication::setDesktopFileName("parlor");
    const auto application = makeApplication(argc, argv);
    // Qt has just adopted the user's locale, under which the C library would read and write decimal commas.
    std::setlocale(LC_NUMERIC, "C");

    QCommandLineParser parser;
    parser.setApplicationDescription("Chat with language models on your own computer.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument(
        "FILE", "A model to open, by its path or its name in the library, a document to attach, or a chat to import.",
        "[FILE]");
    parser.process(*application);

    QUrl location;
    QString problem;
    try {
        location = locationOf(parser.positionalArguments().value(0));
    } catch (const parlor::Error& error) {
        std::fprintf(stderr, "%s\n", error.what());
        problem = QString::fromUtf8(error.what());
    }
    SingleInstance instance(dataFolder());
    if (!instance.isFirst()) {
        if (!problem.isEmpty())
            return EXIT_FAILURE;
        yieldForeground();
        if (instance.handOver(location))
            return EXIT_SUCCESS;
        std::fputs("Parlor is already running, and does not answer. Close it, and try again.\n", stderr);
        return EXIT_FAILURE;
    }

    startLogging(dataFolder() + "/logs");
    setUpGraphics();
    installTranslation();

    std::unique_ptr<Desktop> desktop;
    quitWhenAsked([&desktop] { desktop.reset(); });
    desktop = std::make_unique<Desktop>();
    if (location.isEmpty() || kindOfFile(location) != FileKind::Model)
        desktop->models().reopenLast();
    if (!location.isEmpty())
        desktop->open(location);
    if (!problem.isEmpty())
        desktop->models().setProblem(problem);
    QQuickWindow* window = desktop->show();
    if (window == nullptr)
        return EXIT_FAILURE;
    QObject::connect(&instance, &SingleInstance::launchedAgain, window, [&](const QUrl& handed) {
        if (!handed.isEmpty())
            desktop->open(handed);
        window->setWindowStates(window->windowStates() & ~Qt::WindowMinimized);
        window->raise();
        window->requestActivate();
    });
    return QGuiApplication::exec();
}
