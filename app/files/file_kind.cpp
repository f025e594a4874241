#include "app/files/file_kind.h"

#include "app/history/history_files.h"

#include <QDir>

namespace parlor::app {
namespace {

bool namesModelSettings(const QFileInfo& file) {
    return file.fileName() == "config.json" || file.fileName().endsWith(".index.json");
}

QByteArray startOf(const QFileInfo& info) {
    QFile file(info.filePath());
    return info.isFile() && file.open(QIODevice::ReadOnly) ? file.read(4) : QByteArray();
}

FileKind kindOfJson(const QFileInfo& file) {
    if (namesModelSettings(file))
        return file.isFile() && file.dir().entryList({"*.safetensors"}, QDir::Files).isEmpty() ? FileKind::Document
                                                                                               : FileKind::Model;
    // The import says best that there is no such file.
    return !file.isFile() || holdsChats(file.filePath()) ? FileKind::Chat : FileKind::Document;
}

} // namespace

FileKind kindOfFile(const QUrl& location) {
    static const QStringList modelSuffixes{"gguf", "ggml", "safetensors", "bin", "pt", "pth", "onnx"};
    const QFileInfo file(location.toLocalFile());
    if (file.isDir()) {
        const QStringList ofModels{"*.gguf", "*.safetensors", "*.safetensors.index.json", "pytorch_model*",
                                   "tokenizer.json"};
        if (!QDir(file.filePath()).entryList(ofModels, QDir::Files).isEmpty())
            return FileKind::Model;
        return holdsChats(file.filePath()) ? FileKind::Chat : FileKind::Document;
    }
    const QString suffix = file.suffix().toLower();
    if (suffix == "json")
        return kindOfJson(file);
    if (!file.isFile() || modelSuffixes.contains(suffix) || startOf(file).startsWith("GGUF"))
        return FileKind::Model;
    return holdsChats(file.filePath()) ? FileKind::Chat : FileKind::Document;
}

} // namespace parlor::app
