#include "app/desktop/desktop.h"
#include "app/desktop/graphics.h"
#include "app/desktop/logging.h"
#include "engine/session/engine.h"

#include <QCommandLineParser>
#include <QGuiApplication>
#include <QStandardPaths>

#include <clocale>

using namespace parlor::app;

int main(int argc, char** argv) {
    parlor::prepareProcess(argv);

    QGuiApplication::setApplicationName("parlor");
    QGuiApplication::setApplicationDisplayName("Parlor");
    QGuiApplication::setApplicationVersion(PARLOR_VERSION);
    QGuiApplication::setDesktopFileName("parlor");
    const QGuiApplication application(argc, argv);
    // Qt has just adopted the user's locale, under which the C library would read and write decimal commas.
    std::setlocale(LC_NUMERIC, "C");

    QCommandLineParser parser;
    parser.setApplicationDescription("Chat with language models on your own computer.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("MODEL", "A GGUF file or a Hugging Face folder to open.", "[MODEL]");
    parser.process(application);

    startLogging(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/logs");
    setUpGraphics();

    Desktop desktop;
    if (const QString model = parser.positionalArguments().value(0); model.isEmpty())
        desktop.models().reopenLast();
    else if (model.contains("://"))
        desktop.models().openUrl(model);
    else
        desktop.models().open(model);
    return desktop.show() != nullptr ? QGuiApplication::exec() : EXIT_FAILURE;
}
