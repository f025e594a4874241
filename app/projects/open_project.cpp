#include "app/projects/open_project.h"

#include "app/chat/chat.h"
#include "app/search/indexer.h"
#include "app/store/project_store.h"

#include <QDir>

namespace parlor::app {

OpenProject::OpenProject(ProjectStore& store, Chat& chat, Indexer& indexer)
    : store_(store), chat_(chat), indexer_(indexer) {
    connect(&chat, &Chat::projectChanged, this, &OpenProject::follow);
    connect(&chat, &Chat::replyingChanged, this, &OpenProject::statusChanged);
    connect(&indexer, &Indexer::embedderChanged, this, &OpenProject::statusChanged);
    connect(&indexer, &Indexer::progressed, this, &OpenProject::takeStatus);
}

void OpenProject::follow() {
    const Project before = std::exchange(project_, store_.find(chat_.project()));
    emit changed();
    emit statusChanged();
    if (before.sources != project_.sources)
        emit sourcesChanged();
    if (before.id != id())
        emit problemsChanged();
}

void OpenProject::takeStatus(ProjectId project, const IndexStatus& status) {
    const IndexStatus before = std::exchange(statuses_[project], status);
    if (project != id())
        return;
    emit statusChanged();
    if (before.problems != status.problems || before.unlistedProblems != status.unlistedProblems)
        emit problemsChanged();
}

void OpenProject::save(const Project& project) {
    store_.save(project);
}

void OpenProject::setName(const QString& name) {
    if (!name.simplified().isEmpty())
        change(&Project::name, name.simplified());
}

void OpenProject::addSource(const QString& path) {
    const QString source = QDir::cleanPath(QFileInfo(path).absoluteFilePath());
    if (!path.isEmpty() && !project_.sources.contains(source))
        change(&Project::sources, project_.sources + QStringList{source});
}

void OpenProject::removeSource(int index) {
    QStringList rest = project_.sources;
    rest.removeOne(rest.value(index));
    change(&Project::sources, rest);
}

void OpenProject::refresh() {
    if (id() != 0)
        indexer_.follow(project_);
}

void OpenProject::remove() {
    store_.remove(id());
}

QString OpenProject::modelName() const {
    return QFileInfo(project_.model).fileName();
}

QVariantList OpenProject::sources() const {
    QVariantList list;
    for (const QString& path : project_.sources) {
        const QFileInfo file(path);
        list << QVariantMap{{"name", file.fileName()}, {"path", path}, {"isFolder", file.isDir()}};
    }
    return list;
}

QString OpenProject::status() const {
    if (project_.sources.isEmpty())
        return tr("No sources yet");
    if (!statuses_.contains(id()))
        return tr("Looking for files…");
    const IndexStatus now = statuses_[id()];
    if (now.unreadFiles > 0)
        return now.unreadFiles == 1 ? tr("Reading 1 more file") : tr("Reading files: %L1 to go").arg(now.unreadFiles);
    if (progress() >= 0)
        return tr("Indexing by meaning: %L1 of %L2 passages").arg(now.embeddedPassages).arg(now.passages);
    const QString files = now.files == 1 ? tr("1 file") : tr("%L1 files").arg(now.files);
    return now.failedFiles > 0 ? tr("%1 · %L2 not read").arg(files).arg(now.failedFiles) : files;
}

double OpenProject::progress() const {
    const IndexStatus now = statuses_.value(id());
    const qint64 read = now.files + now.failedFiles;
    if (now.unreadFiles > 0)
        return static_cast<double>(read) / static_cast<double>(read + now.unreadFiles);
    if (now.isWorking && !indexer_.embedder().isEmpty() && now.embeddedPassages < now.passages)
        return static_cast<double>(now.embeddedPassages) / static_cast<double>(now.passages);
    return -1;
}

QVariantList OpenProject::problems() const {
    const IndexStatus now = statuses_.value(id());
    QVariantList list;
    for (const FileProblem& problem : now.problems)
        list << QVariantMap{{"name", problem.name}, {"reason", problem.reason}, {"isPartial", problem.isPartial}};
    if (now.unlistedProblems > 0)
        list << QVariantMap{
            {"name", tr("Not listed")}, {"reason", tr("%L1 more").arg(now.unlistedProblems)}, {"isPartial", true}};
    return list;
}

QString OpenProject::embedder() const {
    return QFileInfo(indexer_.embedder()).fileName();
}

bool OpenProject::wantsEmbedder() const {
    return indexer_.embedder().isEmpty() && chat_.getsExcerpts();
}

} // namespace parlor::app
