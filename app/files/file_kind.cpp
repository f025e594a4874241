#include "app/files/file_kind.h"

#include <QDir>

namespace parlor::app {
namespace {

bool namesModelSettings(const QFileInfo& file) {
    return file.fileName() == "config.json" || file.fileName().endsWith(".index.json");
}

QByteArray startOf(const QFileInfo& info) {
    QFile file(info.filePath());
    return info.isFile() && file.open(QIODevice::ReadOnly) ? file.read(1 << 20) : QByteArray();
}

FileKind kindOfJson(const QFileInfo& file) {
    if (namesModelSettings(file))
        return file.isFile() && file.dir().entryList({"*.safetensors"}, QDir::Files).isEmpty() ? FileKind::Document
                                                                                               : FileKind::Model;
    const QByteArray start = startOf(file);
    const bool holdsMessages =
        start.contains("\"parlor-chat\"") || (start.contains("\"role\"") && start.contains("\"content\""));
    // A null byte suggests UTF-16 or UTF-32, so such JSON is offered to the import, which reads those.
    return !file.isFile() || holdsMessages || start.contains('\0') ? FileKind::Chat : FileKind::Document;
}

} // namespace

FileKind kindOfFile(const QUrl& location) {
    static const QStringList modelSuffixes{"gguf", "ggml", "safetensors", "bin", "pt", "pth", "onnx"};
    const QFileInfo file(location.toLocalFile());
    if (file.isDir()) {
        const QStringList ofModels{"*.gguf", "*.safetensors", "*.safetensors.index.json", "pytorch_model*",
                                   "tokenizer.json"};
        return QDir(file.filePath()).entryList(ofModels, QDir::Files).isEmpty() ? FileKind::Document : FileKind::Model;
    }
    const QString suffix = file.suffix().toLower();
    if (suffix == "json")
        return kindOfJson(file);
    const bool isModel = !file.isFile() || modelSuffixes.contains(suffix) || startOf(file).startsWith("GGUF");
    return isModel ? FileKind::Model : FileKind::Document;
}

} // namespace parlor::app
