#include "app/desktop/menu_entry.h"

#include "app/storage/shared_data.h"

#include <QCoreApplication>

namespace parlor::app {

MenuEntry::MenuEntry(QObject* parent) : QObject(parent) {
    script_.setProgram(findSharedData("parlor/packaging/desktop-entry"));
    connect(&script_, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
        takeOutcome(status == QProcess::NormalExit && code == 0);
    });
    if (!script_.program().isEmpty())
        run("has");
}

MenuEntry::~MenuEntry() {
    script_.disconnect(this);
    script_.waitForFinished();
}

void MenuEntry::setAdded(bool added) {
    // An entry that is missing for this copy may be another's, which must stay.
    if (state_ == (added ? Missing : Added) && script_.state() == QProcess::NotRunning)
        run(added ? "add" : "remove");
}

void MenuEntry::run(const QString& command) {
    script_.setArguments({command, QCoreApplication::applicationFilePath()});
    script_.start();
}

void MenuEntry::takeOutcome(bool succeeded) {
    const QString command = script_.arguments().constFirst();
    const QString complaint = QString::fromUtf8(script_.readAllStandardError()).trimmed();
    problem_.clear();
    if (command == "has")
        state_ = succeeded ? Added : Missing;
    else if (succeeded)
        state_ = command == "add" ? Added : Missing;
    else
        problem_ = tr("The menu could not be changed: %1").arg(complaint);
    emit changed();
}

} // namespace parlor::app
