#include "app/settings/translation.h"

#include <QGuiApplication>
#include <QTranslator>

namespace parlor::app {

void installTranslation(const QLocale& locale) {
    auto translator = std::make_unique<QTranslator>(qApp);
    if (!translator->load(locale, "parlor", "_", ":/translations"))
        return;
    const Qt::LayoutDirection direction = QLocale(translator->language()).textDirection();
    QGuiApplication::installTranslator(translator.release());
    QGuiApplication::setLayoutDirection(direction);
}

} // namespace parlor::app
