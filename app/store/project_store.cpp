#include "app/store/project_store.h"

#include "app/database/erasure.h"
#include "app/storage/json_text.h"

#include <QUuid>

namespace parlor::app {
namespace {

/// As a chat's words, a change that is held keeps Parlor from quitting in silence.
QString subjectOfProject(ProjectId id) {
    return QString("words/project/%1").arg(id);
}

} // namespace

ProjectStore::ProjectStore(ChatDatabase& database) : database_(database) {
    QSqlQuery row = database_.run("SELECT id, name, instructions, model, sources, uid FROM projects ORDER BY id");
    while (row.next())
        projects_ << Project{row.value(0).toLongLong(), row.value(1).toString(),           row.value(2).toString(),
                             row.value(3).toString(),   listFrom(row.value(4).toString()), row.value(5).toString()};
}

Project ProjectStore::find(ProjectId id) const {
    const auto found = std::ranges::find(projects_, id, &Project::id);
    return found != projects_.end() ? *found : Project();
}

ProjectId ProjectStore::bring(Project project) {
    if (project.uid.isEmpty())
        project.uid = QUuid::createUuid().toString(QUuid::Id128);
    if (const auto known = std::ranges::find(projects_, project.uid, &Project::uid); known != projects_.end())
        return known->id;
    const auto insert = [&] {
        project.id = database_
                         .run("INSERT INTO projects (uid, name, instructions, model, sources) VALUES (?, ?, ?, ?, ?)",
                              {project.uid, project.name, project.instructions, project.model, textOf(project.sources)})
                         .lastInsertId()
                         .toLongLong();
    };
    if (!database_.transact("words/new project", insert))
        return 0;
    projects_ << project;
    emit changed(project.id);
    return project.id;
}

void ProjectStore::save(const Project& project) {
    const auto found = std::ranges::find(projects_, project.id, &Project::id);
    if (found == projects_.end() || *found == project)
        return;
    const Project before = std::exchange(*found, project);
    if (!project.instructions.startsWith(before.instructions) || project.sources.size() < before.sources.size())
        database_.keep("erasure", noteErasureDue, {});
    database_.keep(subjectOfProject(project.id),
                   "UPDATE projects SET name = ?, instructions = ?, model = ?, sources = ? WHERE id = ?",
                   {project.name, project.instructions, project.model, textOf(project.sources), project.id});
    emit changed(project.id);
}

void ProjectStore::remove(ProjectId id) {
    projects_.removeIf([id](const Project& project) { return project.id == id; });
    database_.keep(subjectOfProject(id), [&] {
        database_.run("UPDATE chats SET project = NULL WHERE project = ?", {id});
        database_.run("DELETE FROM projects WHERE id = ?", {id});
        database_.run(noteErasureDue);
    });
    emit changed(id);
}

} // namespace parlor::app
