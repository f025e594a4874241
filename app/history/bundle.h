#pragma once

#include <QMap>
#include <QStringList>

#include <functional>
#include <memory>
#include <stop_token>

struct zip;

namespace parlor::app {

/// The files of a folder or of a ZIP, read alike, by paths from its top. The top of a ZIP is the deepest folder that
/// holds all of it. Whatever fails throws an Error.
class Bundle {
public:
    /// Any other file stands for its folder, since what it refers to lies there.
    explicit Bundle(const QString& path, std::stop_token stop = {});

    /// The name of that other file, or else empty.
    QString chosenFile() const { return chosenFile_; }
    /// With the folders above the top.
    QString fullPath(const QString& path) const;

    /// These give paths in order, and leave out what is hidden.
    QStringList filesIn(const QString& folder) const;
    QStringList foldersIn(const QString& folder) const;
    QStringList filesBelow(const QString& folder, int levels = 8) const;

    bool has(const QString& file) const;
    qint64 sizeOf(const QString& file) const;
    /// Stops early if `take` returns false.
    void stream(const QString& file, const std::function<bool(QByteArrayView)>& take) const;
    QByteArray read(const QString& file, qint64 mostBytes) const;
    /// About a megabyte of a JSON file, or nothing if it cannot be read.
    QString startOf(const QString& file) const;

private:
    struct Entry {
        quint64 index = 0;
        qint64 size = 0;
    };

    void openZip(const QString& path);
    QStringList namesIn(const QString& folder, bool ofFolders) const;

    std::unique_ptr<zip, void (*)(zip*)> zip_;
    QMap<QString, Entry> entries_; ///< Of a ZIP, by their full paths.
    QString top_;
    QString chosenFile_;
    std::stop_token stop_;
};

} // namespace parlor::app
