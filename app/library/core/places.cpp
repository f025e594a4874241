#include "app/library/core/places.h"

#include "app/library/core/library_settings.h"
#include "app/library/core/support.h"
#include "app/system/files.h"

#include <QDir>

namespace parlor::app {
namespace {

QString variableOr(const char* name, const QString& fallback) {
    QString value = qEnvironmentVariable(name);
    if (value.startsWith("~/"))
        value.replace(0, 1, homeFolder());
    return value.isEmpty() ? fallback : value;
}

QString huggingFaceHome() {
    return variableOr("HF_HOME", variableOr("XDG_CACHE_HOME", homeFolder() + "/.cache") + "/huggingface");
}

QString huggingFaceCache() {
    return variableOr("HF_HUB_CACHE", variableOr("HUGGINGFACE_HUB_CACHE", huggingFaceHome() + "/hub"));
}

QStringList lmStudioFolders() {
    QStringList homes{homeFolder() + "/.lmstudio", homeFolder() + "/.cache/lm-studio"};
    if (QFile pointer(homeFolder() + "/.lmstudio-home-pointer"); pointer.open(QIODevice::ReadOnly))
        homes.prepend(QString::fromUtf8(pointer.readLine()).trimmed().remove(u'"'));
    QStringList folders;
    for (const QString& home : homes)
        if (!home.isEmpty())
            folders << jsonObjectIn(home + "/settings.json")["downloadsFolder"].toString() << home + "/models";
    return folders;
}

QStringList janFolders() {
    QStringList homes{homeFolder() + "/jan"};
    for (const QString& folder : appsFolders()) {
        const QString app = folder + "/Jan";
        homes << jsonObjectIn(app + "/settings.json")["data_folder"].toString(app + "/data");
    }
    QStringList folders;
    for (const QString& home : homes)
        folders << home + "/llamacpp/models" << home + "/models";
    return folders;
}

QStringList ollamaFolders() {
    if (const QString chosen = variableOr("OLLAMA_MODELS", {}); !chosen.isEmpty())
        return {chosen};
    return QStringList(homeFolder() + "/.ollama/models") + sharedOllamaFolders();
}

} // namespace

QString loginTokenFile() {
    return variableOr("HF_TOKEN_PATH", huggingFaceHome() + "/token");
}

QList<Place> placesToLook(const LibrarySettings& settings) {
    QList<Place> places;
    QStringList seen;
    const auto add = [&](const QString& source, const QStringList& folders,
                         Place::Owner owner = Place::Owner::OtherApp) {
        for (const QString& folder : folders) {
            const QFileInfo info(folder);
            if (info.isDir() && !seen.contains(info.canonicalFilePath())) {
                seen << info.canonicalFilePath();
                places << Place{source, QDir::cleanPath(info.absoluteFilePath()), owner};
            }
        }
    };
    add("LM Studio", lmStudioFolders());
    add("Jan", janFolders());
    add("Ollama", ollamaFolders());
    add("Hugging Face", {huggingFaceCache()});
    add("llama.cpp", {variableOr("LLAMA_CACHE", llamaCppCacheFolder())});
    add("Parlor", {defaultDownloadFolder(), settings.downloadFolder()}, Place::Owner::Parlor);
    for (const QString& folder : settings.addedFolders())
        places << Place{QDir(folder).dirName(), folder, Place::Owner::User};
    for (const QString& model : settings.openedModels())
        places << Place{"Opened", model, Place::Owner::User, true};
    return places;
}

} // namespace parlor::app
