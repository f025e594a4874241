#include "app/tools/mcp/launch.h"

#include "app/tools/mcp/support.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>
#include <QVersionNumber>

namespace parlor::app::mcp {
namespace {

QString withHome(const QString& path) {
    return path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path;
}

/// A desktop's menu starts Parlor without what installers add to the PATH in a shell's profile.
QStringList installersFolders() {
    QStringList folders{"~/.local/bin",
                        "~/bin",
                        "~/.cargo/bin",
                        "~/go/bin",
                        "~/.bun/bin",
                        "~/.deno/bin",
                        "~/.volta/bin",
                        "~/.npm-global/bin",
                        "~/.asdf/shims",
                        "~/.local/share/mise/shims",
                        "~/.local/share/pnpm",
                        "~/.local/share/fnm/aliases/default/bin",
                        "~/.nix-profile/bin",
                        "/home/linuxbrew/.linuxbrew/bin",
                        "/snap/bin",
                        "/usr/local/bin",
                        "/usr/bin",
                        "/bin"};
    const QDir nodes(withHome("~/.nvm/versions/node"));
    if (const QStringList versions = nodes.entryList({"v*"}, QDir::Dirs); !versions.isEmpty()) {
        const auto number = [](const QString& name) { return QVersionNumber::fromString(name.mid(1)); };
        folders.prepend(nodes.filePath(*std::ranges::max_element(versions, {}, number) + "/bin"));
    }
    std::ranges::transform(folders, folders.begin(), withHome);
    folders.removeIf([](const QString& folder) { return !QFileInfo::exists(folder); });
    return folders;
}

QProcessEnvironment environmentOf(const Entry& entry) {
    QProcessEnvironment environment;
    for (const char* name : {"HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"})
        if (qEnvironmentVariableIsSet(name))
            environment.insert(name, qEnvironmentVariable(name));
    QStringList path = qEnvironmentVariable("PATH").split(QDir::listSeparator()) + installersFolders();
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
    const QString command = withHome(entry.command);
    const bool isPath = command.contains(u'/');
    const QString sought = isPath ? folder.absoluteFilePath(command) : command;
    const QString program =
        QStandardPaths::findExecutable(sought, environment.value("PATH").split(QDir::listSeparator()));
    if (program.isEmpty() && isPath && QFileInfo::exists(sought))
        refuse(Text::tr("The command \"%1\" is not a program that may be run.").arg(entry.command));
    if (program.isEmpty())
        refuse(Text::tr("The command \"%1\" was not found.").arg(entry.command) + u' ' +
               (command.contains(u' ') ? Text::tr("Its arguments belong in \"args\".")
                                       : Text::tr("Install it, or give its whole path.")));
    QStringList arguments = entry.arguments;
    std::ranges::transform(arguments, arguments.begin(), withHome);
    process.setProgram(program);
    process.setArguments(arguments);
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(withHome(entry.folder));
}

} // namespace parlor::app::mcp
