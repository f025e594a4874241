#include "app/library/core/discovery.h"

#include "app/library/core/helper_files.h"
#include "app/library/core/support.h"
#include "engine/session/model_checks.h"

#include <QDateTime>
#include <QDirIterator>
#include <QJsonArray>
#include <QRegularExpression>
#include <QSet>

namespace parlor::app {
namespace {

/// Deep enough for owner/model/quantisation under a few folders of the user's, and no search of a whole disk.
constexpr int deepestFolder = 6;
constexpr auto subfolders = QDir::Dirs | QDir::NoDotAndDotDot;

QString blobPath(const QDir& store, const QJsonValue& digest) {
    return store.filePath("blobs/" + digest.toString().replace(u':', u'-').remove(u'/'));
}

QString weightsIn(const QDir& store, const QJsonObject& manifest) {
    for (const QJsonValue layer : manifest["layers"].toArray())
        if (layer["mediaType"] == "application/vnd.ollama.image.model")
            return blobPath(store, layer["digest"]);
    return {};
}

/// A manifest may list others, in place or by their digests, of which only some have been fetched.
QString ollamaWeights(const QDir& store, const QJsonObject& manifest) {
    QList<QJsonObject> candidates{manifest};
    for (const QJsonValue child : manifest["manifests"].toArray())
        candidates << (child["layers"].isArray() ? child.toObject() : jsonObjectIn(blobPath(store, child["digest"])));
    for (const QJsonObject& candidate : candidates)
        if (QString weights = weightsIn(store, candidate); QFileInfo(weights).isFile())
            return weights;
    return {};
}

/// The files of a Hugging Face model; none if the folder is not one.
QFileInfoList checkpointIn(const QDir& folder) {
    const QFileInfoList weights = folder.entryInfoList({"*.safetensors"}, QDir::Files, QDir::Name);
    if (weights.isEmpty() || !folder.exists("config.json"))
        return {};
    return weights + folder.entryInfoList({"*.json", "*.jinja"}, QDir::Files);
}

QString ggufName(const QFileInfo& file, const QString& folderName) {
    static const QRegularExpression ending(R"((-\d{5}-of-\d{5})?\.gguf$)", QRegularExpression::CaseInsensitiveOption);
    const QString stem = file.fileName().remove(ending);
    return stem == "model" ? folderName : stem;
}

class Search {
public:
    explicit Search(std::stop_token stop) : stop_(std::move(stop)) {}

    void look(const Place& place) {
        source_ = place.source;
        if (place.isOneModel)
            addOpened(QFileInfo(place.folder));
        else
            visit(QDir(place.folder), QDir(place.folder).dirName(), 0);
    }

    Findings findings;

private:
    /// Recognises a store by its contents, so that one which the user adds is read like one in its usual place.
    void visit(const QDir& folder, const QString& name, int depth) {
        const QString identity = folder.canonicalPath();
        if (stop_.stop_requested() || depth > deepestFolder || identity.isEmpty() || !isNew(identity))
            return;
        if (folder.exists("blobs") && (folder.exists("manifests") || folder.exists("manifests-v2"))) {
            visitOllama(folder);
        } else if (name.startsWith("models--")) {
            visitSnapshots(folder, name.section("--", 2));
        } else if (!name.startsWith("datasets--") && !name.startsWith("spaces--")) {
            addModelsIn(folder, name);
            for (const QString& child : folder.entryList(subfolders))
                if (!child.startsWith(u'.')) // Windows does not hide those.
                    visit(QDir(folder.filePath(child)), child, depth + 1);
        }
    }

    /// Snapshots of one repository share their files, and the one that "main" names should stand for them.
    void visitSnapshots(const QDir& repository, const QString& name) {
        const QDir snapshots(repository.filePath("snapshots"));
        QStringList commits = snapshots.entryList(subfolders, QDir::Time);
        if (QFile head(repository.filePath("refs/main")); head.open(QIODevice::ReadOnly))
            commits.prepend(QString::fromUtf8(head.readLine()).trimmed());
        for (const QString& commit : commits)
            visit(QDir(snapshots.filePath(commit)), name, deepestFolder - 2);
    }

    /// A manifest is at host/owner/model/tag.
    void visitOllama(const QDir& store) {
        for (const char* manifests : {"manifests-v2", "manifests"}) {
            for (QDirIterator files(store.filePath(manifests), QDir::Files, QDirIterator::Subdirectories);
                 files.hasNext();) {
                const QString manifest = files.next();
                const QString owner = manifest.section(u'/', -3, -3);
                const QString name = manifest.section(u'/', -2).replace(u'/', u':');
                if (const QString weights = ollamaWeights(store, jsonObjectIn(manifest)); !weights.isEmpty())
                    add({.name = owner == "library" ? name : owner + u'/' + name,
                         .path = weights,
                         .source = source_,
                         .hasMuteName = true},
                        {QFileInfo(weights)});
            }
        }
    }

    /// Its name need not look like a model's, since it has run.
    void addOpened(const QFileInfo& path) {
        const QDir folder = path.isDir() ? QDir(path.filePath()) : path.dir();
        QFileInfoList files = path.isDir() ? checkpointIn(folder) : QFileInfoList();
        if (path.isFile())
            for (const QFileInfo& file : folder.entryInfoList(QDir::Files | QDir::Hidden, QDir::Name))
                if (firstPartOf(pathOf(file.fileName())) == pathOf(path.fileName()))
                    files << file;
        if (!files.isEmpty())
            add({.name = ggufName(path, folder.dirName()), .path = path.filePath(), .source = source_}, files);
    }

    void addModelsIn(const QDir& folder, const QString& name) {
        const auto download = readReceipt(folder.path());
        if (download && !download->finished) {
            findings.unfinished << *download;
            return;
        }
        const auto found = [&](const QString& modelName, const QString& path) {
            const bool isOwn = download && download->modelPath() == path;
            return FoundModel{.name = modelName,
                              .path = path,
                              .source = isOwn ? "Parlor" : source_,
                              .download = isOwn ? download : std::nullopt};
        };

        if (const QFileInfoList files = checkpointIn(folder); !files.isEmpty())
            add(found(name, folder.path()), files);

        QMap<QString, QFileInfoList> sets;
        for (const QFileInfo& file : folder.entryInfoList({"*.gguf"}, QDir::Files, QDir::Name)) {
            // A download of Parlor's must stay in sight, or it could not be deleted.
            if (!namesAHelper(file.fileName()) || (download && download->modelPath() == file.filePath()))
                sets[toQString(firstPartOf(pathOf(file.fileName())))] << file;
        }
        for (const QFileInfoList& parts : std::as_const(sets)) {
            FoundModel model = found(ggufName(parts.first(), name), parts.first().filePath());
            model.hasMuteName = parts.first().fileName() == "model.gguf" && !model.download;
            add(model, parts);
        }
    }

    void add(FoundModel model, const QFileInfoList& files) {
        if (!isNew(files.first().canonicalFilePath()))
            return;
        for (const QFileInfo& file : files) {
            model.bytes += file.size();
            model.changed = std::max(model.changed, file.metadataChangeTime().toMSecsSinceEpoch());
        }
        findings.models << model;
    }

    bool isNew(const QString& canonicalPath) {
        const qsizetype before = seen_.size();
        seen_ << canonicalPath;
        return seen_.size() > before;
    }

    std::stop_token stop_;
    QString source_;
    QSet<QString> seen_;
};

} // namespace

Findings discoverModels(const QList<Place>& places, const std::stop_token& stop) {
    Search search(stop);
    // Parlor's folders come first, so that a download is not listed under a link to it in another app's folder.
    for (const bool own : {true, false})
        for (const Place& place : places)
            if ((place.owner == Place::Owner::Parlor) == own)
                search.look(place);
    std::ranges::stable_sort(search.findings.models, {}, [](const FoundModel& model) { return model.name.toLower(); });
    return search.findings;
}

} // namespace parlor::app
