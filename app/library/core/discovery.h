#pragma once

#include "app/library/core/own_downloads.h"
#include "app/library/core/places.h"

#include <stop_token>

namespace parlor::app {

/// A model on this computer, as far as folders and names tell.
struct FoundModel {
    QString name;
    QString path; ///< The GGUF file (its first part), or the folder.
    QString source;
    qint64 bytes = 0;
    qint64 changed = 0;       ///< When any of its files last did, in milliseconds.
    bool hasMuteName = false; ///< The file's name says nothing, as with Ollama's hashes and Jan's "model.gguf".
    std::optional<OwnDownload> download = {}; ///< Set if Parlor downloaded it.
};

struct Findings {
    QList<FoundModel> models; ///< By name. A file that is linked from several places is here once.
    QList<OwnDownload> unfinished;
};

/// Reads folders and manifests, and no model. It changes nothing.
Findings discoverModels(const QList<Place>& places, const std::stop_token& stop = {});

} // namespace parlor::app
