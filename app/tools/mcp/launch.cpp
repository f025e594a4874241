#include "app/tools/mcp/launch.h"

#include "app/system/child_program.h"
#include "app/system/files.h"
#include "app/tools/mcp/support.h"

#include <QDir>
#include <QStandardPaths>

namespace parlor::app::mcp {
namespace {

QString withHome(const QString& path) {
    return path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path;
}

QProcessEnvironment environmentOf(const Entry& entry) {
    QProcessEnvironment environment = plainEnvironment();
    QStringList path = qEnvironmentVariable("PATH").split(QDir::listSeparator());
    for (const QString& folder : installersFolders())
        if (QFileInfo::exists(folder))
            path << QDir::toNativeSeparators(folder);
    // Otherwise the folder that Parlor was started in would choose the program.
    path.removeIf([](const QString& folder) { return !QDir::isAbsolutePath(folder); });
    path.removeDuplicates();
    environment.insert("PATH", path.join(QDir::listSeparator()));
    for (auto variable = entry.environment.cbegin(); variable != entry.environment.cend(); ++variable)
        environment.insert(variable.key(), variable.value());
    return environment;
}

} // namespace

void prepareLaunch(QProcess& process, const Entry& entry) {
    const QDir folder(withHome(entry.folder));
    if (!folder.exists())
        refuse(Text::tr("Its folder %1 does not exist.").arg(entry.folder));
    const QProcessEnvironment environment = environmentOf(entry);
    const QString command = QDir::fromNativeSeparators(withHome(entry.command));
    const bool isPath = command.contains(u'/');
    const QFileInfo sought(folder.absoluteFilePath(command));
    // Only in a search does Qt add Windows' endings to a name.
    const QString program = QStandardPaths::findExecutable(
        sought.fileName(),
        isPath ? QStringList(sought.path()) : environment.value("PATH").split(QDir::listSeparator()));
    if (program.isEmpty() && isPath && sought.exists())
        refuse(Text::tr("The command \"%1\" is not a program that may be run.").arg(entry.command));
    if (program.isEmpty())
        refuse(Text::tr("The command \"%1\" was not found.").arg(entry.command) + u' ' +
               (command.contains(u' ') ? Text::tr("Its arguments belong in \"args\".")
                                       : Text::tr("Install it, or give its whole path.")));
    QStringList arguments = entry.arguments;
    std::ranges::transform(arguments, arguments.begin(), withHome);
    process.setProcessEnvironment(environment);
    setCommand(process, program, arguments);
    process.setWorkingDirectory(withHome(entry.folder));
}

} // namespace parlor::app::mcp
