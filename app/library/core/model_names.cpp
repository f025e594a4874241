#include "app/library/core/model_names.h"

#include "app/library/core/library_settings.h"
#include "app/library/core/support.h"
#include "app/library/core/verdicts.h"
#include "app/system/files.h"

#include <QCoreApplication>
#include <QDir>
#include <QStandardPaths>

namespace parlor::app {
namespace {

struct ModelNames {
    Q_DECLARE_TR_FUNCTIONS(ModelNames)
};

/// By the listed name; failing that, in any case, and also by a download's repository or by the window's name for it.
QList<FoundModel> modelsCalled(const QList<FoundModel>& models, const QString& name) {
    const auto is = [&name](const QString& other) { return other.compare(name, Qt::CaseInsensitive) == 0; };
    QList<FoundModel> exact;
    QList<FoundModel> loose;
    for (const FoundModel& model : models) {
        if (listedName(model) == name)
            exact << model;
        else if (is(listedName(model)) || is(model.name) || (model.download && is(model.download->model.repository)))
            loose << model;
    }
    QList<FoundModel> matches = exact.isEmpty() ? loose : exact;
    // What the list leaves out makes no name ambiguous.
    if (matches.size() > 1)
        matches.removeIf([](const FoundModel& model) { return askTheEngine(model).isAccessory; });
    return matches;
}

} // namespace

QString listedName(const FoundModel& model) {
    return model.download ? model.download->model.id() : model.name;
}

QString tellingPath(const FoundModel& model) {
    if (!model.hasMuteName || !hasSymbolicLinks())
        return model.path;
    return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/links/" + model.source + u'/' +
           QString(model.name).replace(u'/', u'-') + ".gguf";
}

QString makeTellingPath(const FoundModel& model) {
    const QFileInfo link(tellingPath(model));
    if (link.filePath() == model.path || link.symLinkTarget() == model.path)
        return link.filePath();
    QDir().mkpath(link.path());
    if (link.isSymLink())
        QFile::remove(link.filePath());
    return QFile::link(model.path, link.filePath()) ? link.filePath() : model.path;
}

std::filesystem::path locateModel(const std::filesystem::path& pathOrName) {
    // The loader explains a broken link, or a folder that may not be read.
    std::error_code ignored;
    if (pathOrName.empty() || pathOrName.is_absolute() ||
        symlink_status(pathOrName, ignored).type() != std::filesystem::file_type::not_found)
        return pathOrName;

    const QString name = toQString(pathOrName);
    const Findings findings = discoverModels(placesToLook(LibrarySettings()));
    const QList<FoundModel> matches = modelsCalled(findings.models, name);
    if (matches.size() == 1)
        return pathOf(makeTellingPath(matches.first()));
    if (matches.size() > 1) {
        QString choices;
        for (const FoundModel& match : matches)
            choices += "\n  " + match.path;
        refuse(ModelNames::tr("The name %1 is ambiguous: %2 models have it. Give the path of one:%3")
                   .arg(name, QString::number(matches.size()), choices));
    }
    for (const OwnDownload& download : findings.unfinished)
        if (download.model.id().compare(name, Qt::CaseInsensitive) == 0)
            refuse(ModelNames::tr("The download of %1 is unfinished. parlor-cli pull resumes it.").arg(name));
    refuse(ModelNames::tr("%1 does not exist, and no model in the library has that name. parlor-cli list shows the "
                          "names.")
               .arg(name));
}

} // namespace parlor::app
