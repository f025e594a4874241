#include "app/system/files.h"

#include <QDir>
#include <QStandardPaths>
#include <QVersionNumber>

namespace parlor::app {

QString homeFolder() {
    return QDir::homePath();
}

QStringList appsFolders() {
    return {QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation),
            QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation)};
}

QString llamaCppCacheFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/llama.cpp";
}

QStringList sharedOllamaFolders() {
    // Those of Ollama's own installer, and of Arch's and Fedora's packages.
    return {"/usr/share/ollama/.ollama/models", "/var/lib/ollama", "/var/lib/ollama/.ollama/models"};
}

// A desktop's menu starts Parlor without what installers add to the PATH in a shell's profile.
QStringList installersFolders() {
    QStringList folders;
    const QDir nodes(QDir::home().filePath(".nvm/versions/node"));
    if (const QStringList versions = nodes.entryList({"v*"}, QDir::Dirs); !versions.isEmpty()) {
        const auto number = [](const QString& name) { return QVersionNumber::fromString(name.mid(1)); };
        folders << nodes.filePath(*std::ranges::max_element(versions, {}, number) + "/bin");
    }
    for (const char* folder :
         {".local/bin", "bin", ".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".volta/bin", ".npm-global/bin",
          ".asdf/shims", ".local/share/mise/shims", ".local/share/pnpm", ".local/share/fnm/aliases/default/bin",
          ".nix-profile/bin", "/home/linuxbrew/.linuxbrew/bin", "/snap/bin", "/usr/local/bin", "/usr/bin", "/bin"})
        folders << QDir::home().filePath(folder);
    return folders;
}

bool hasSymbolicLinks() {
    return true;
}

bool resizeWithHole(QFile& file, qint64 size) {
    return file.resize(size);
}

bool onceReleased(const std::function<bool()>& attempt) {
    return attempt();
}

QString sqliteVfsWithoutLocks() {
    return "unix-none";
}

} // namespace parlor::app
