#include "app/cli/arguments.h"
#include "app/cli/files.h"
#include "app/cli/library.h"
#include "app/cli/library_application.h"
#include "app/library/core/discovery.h"
#include "app/library/core/library_settings.h"
#include "engine/base/fail.h"

#include <QDir>

#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

bool isCalled(const app::FoundModel& model, const QString& name) {
    return model.name == name || model.path == QDir::cleanPath(QFileInfo(name).absoluteFilePath());
}

/// By the name that `list` shows; failing that, by repository, file name or path.
QList<app::OwnDownload> downloadsCalled(const app::Findings& findings, const QString& name) {
    QList<app::OwnDownload> exact;
    QList<app::OwnDownload> loose;
    const auto consider = [&](const app::OwnDownload& download, bool hasThatName) {
        const auto is = [&name](const QString& other) { return other.compare(name, Qt::CaseInsensitive) == 0; };
        const app::HubModel& model = download.model;
        if (is(model.id()) || is(model.id() + u':' + model.variant) || download.folder == name)
            exact << download;
        else if (hasThatName || is(model.repository) || is(model.id().replace(":UD-", ":")))
            loose << download;
    };
    for (const app::FoundModel& model : findings.models)
        if (model.download)
            consider(*model.download, isCalled(model, name));
    for (const app::OwnDownload& download : findings.unfinished)
        consider(download, false);
    return exact.isEmpty() ? loose : exact;
}

} // namespace

void removeDownload(const Arguments& arguments) {
    const LibraryApplication application;
    const QString name = QString::fromStdString(arguments.model);
    const app::Findings findings = app::discoverModels(app::placesToLook(app::LibrarySettings()));
    const QList<app::OwnDownload> matches = downloadsCalled(findings, name);
    if (matches.isEmpty()) {
        for (const app::FoundModel& model : findings.models)
            if (isCalled(model, name))
                fail("{} was found in {}, and Parlor deletes only what it has downloaded. It is at {}.",
                     arguments.model, model.source.toStdString(), model.path.toStdString());
        fail("Parlor has downloaded nothing called \"{}\". parlor-cli list shows the names.", arguments.model);
    }
    if (matches.size() > 1) {
        std::string choices;
        for (const app::OwnDownload& match : matches)
            choices += fmt::format("\n  {} in {}", match.model.id().toStdString(), match.folder.toStdString());
        fail("{} downloads are called {}. Name one, or its folder:{}", matches.size(), arguments.model, choices);
    }

    const app::OwnDownload& download = matches.first();
    app::deleteDownload(download);
    if (arguments.json)
        printJson({{"name", download.model.id().toStdString()}, {"path", download.modelPath().toStdString()}});
    else
        std::cout << "Deleted " << download.model.id().toStdString() << '\n';
}

} // namespace parlor::cli
