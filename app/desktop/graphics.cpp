#include "app/desktop/graphics.h"

#include "app/desktop/session.h"
#include "app/storage/shared_data.h"

#include <QDir>
#include <QFontDatabase>
#include <QFontInfo>
#include <QGuiApplication>
#include <QIcon>
#include <QQuickWindow>

namespace parlor::app {
namespace {

/// An emulated GPU costs several times what Qt's software renderer does, on the cores that the engine needs.
void chooseRenderer() {
    if (qEnvironmentVariableIsSet("QT_QUICK_BACKEND") || qEnvironmentVariableIsSet("QSG_RHI_BACKEND"))
        return;
    const bool gpu = canDrawWithGpu();
    if (!gpu)
        QQuickWindow::setGraphicsApi(QSGRendererInterface::Software);
    qInfo("Drawing with the %s", gpu ? "GPU" : "software renderer");
}

void chooseFont() {
    // The packages for any Linux and for Windows carry the fonts that the others depend on.
    if (const QString carried = findSharedData("parlor/fonts"); !carried.isEmpty())
        for (const QFileInfo& file : QDir(carried).entryInfoList(QDir::Files))
            QFontDatabase::addApplicationFont(file.filePath());
    // For Windows, which lacks them.
    QFont::insertSubstitutions("DejaVu Sans Mono", {"Consolas", "Courier New"});
    QFont::insertSubstitution("DejaVu Serif", "Cambria");
    QFont::insertSubstitution("Noto Color Emoji", "Segoe UI Emoji");
    QFont font = QGuiApplication::font();
    // Some emoji are monochrome unless their font is named.
    font.setFamilies({QFontDatabase::hasFamily("Inter") ? "Inter" : QFontInfo(font).family(), "Noto Color Emoji"});
    QGuiApplication::setFont(font);
    QQuickWindow::setTextRenderType(QQuickWindow::NativeTextRendering);
}

} // namespace

void setUpGraphics() {
    chooseRenderer();
    chooseFont();
    QGuiApplication::setWindowIcon(QIcon(":/icons/parlor.svg"));
}

} // namespace parlor::app
