#pragma once

#include "tests/app/fixtures.h"

#include <QDir>
#include <QTemporaryDir>

namespace parlor::test {

/// Makes an empty folder with an odd name the home of this process and its children, with none of the user's models,
/// tokens or proxies.
class TemporaryHome : public QTemporaryDir {
public:
    TemporaryHome() : QTemporaryDir(QDir::tempPath() + "/模型 #1 100% XXXXXX") { adopt(path()); }

    static void adopt(const QString& folder) {
        for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE",
                                     "HUGGINGFACE_HUB_CACHE", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH",
                                     "HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_HUB_DOWNLOAD_TIMEOUT", "LLAMA_CACHE",
                                     "http_proxy", "https_proxy", "no_proxy", "XDG_CURRENT_DESKTOP", "DESKTOP_SESSION"})
            qunsetenv(variable);
        qputenv("PARLOR_HUB_PATIENCE", "0.06");
        useAsHome(folder.toStdString());
        qputenv("OLLAMA_MODELS", folder.toUtf8() + "/.ollama/models");
    }

    /// Each returns the file's path.
    QString put(const QString& name, const QByteArray& bytes) const { return saved(filePath(name), bytes); }
    QString putModel(const QString& name) const { return put(name, contentsOf(tinyModelFile())); }
};

inline QByteArray referenceFile(const QString& name) {
    return contentsOf(QString::fromStdString(referenceData("files").string()) + u'/' + name);
}

} // namespace parlor::test
