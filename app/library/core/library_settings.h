#pragma once

#include <QStringList>
#include <QVariantMap>

namespace parlor::app {

/// Where downloads go unless the user says otherwise.
QString defaultDownloadFolder();

struct AccessToken {
    enum class Source { None, Variable, Saved, Login };

    QString text = {};
    Source source = Source::None;
};

/// The user's folders and access token. They are read from the disk at each use, so that the window and parlor-cli
/// agree. A setter throws an Error if it cannot save.
class LibrarySettings {
public:
    static constexpr int formatVersion = 1;

    LibrarySettings();

    QString downloadFolder() const;
    /// An empty one is the default. Earlier downloads stay where they are, and in the library.
    void setDownloadFolder(const QString& folder);

    QStringList addedFolders() const;
    void addFolder(const QString& folder);
    /// Also takes the path of an opened model.
    void removeFolder(const QString& folder);

    /// Those that were opened by their paths, outside the folders.
    QStringList openedModels() const;
    void addOpenedModel(const QString& path);

    /// HF_TOKEN; or else the saved token or that of "hf auth login", if it was made for this hub.
    AccessToken tokenFor(const QString& endpoint) const;
    /// The saved one.
    QString token() const;
    /// Saves it for the present hub. An empty one deletes its file.
    void setToken(const QString& token);

private:
    void store(const QVariantMap& values);

    QString file_;
    QString tokenFile_;
};

} // namespace parlor::app
