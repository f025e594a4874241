#pragma once

#include <QList>
#include <QString>

namespace parlor::app {

class LibrarySettings;

/// A folder to look for models in, or one model.
struct Place {
    enum class Owner { Parlor, OtherApp, User };

    QString source; ///< The app's name, or that of a folder which the user added.
    QString folder;
    Owner owner = Owner::OtherApp;
    bool isOneModel = false; ///< `folder` is then its path, and its neighbours are left out.
};

/// The file in which "hf auth login" keeps its token. It may be missing.
QString loginTokenFile();

/// Parlor's folders, those of other apps by their settings and environment variables, and the user's folders and
/// models. Only the user's may be missing.
QList<Place> placesToLook(const LibrarySettings& settings);

} // namespace parlor::app
