#include "app/projects/project_list.h"

#include "app/chat/chat.h"
#include "app/search/indexer.h"
#include "app/store/chat_store.h"

namespace parlor::app {

ProjectList::ProjectList(ChatStore& store, Chat& chat, Indexer& indexer)
    : store_(store.projects()), chat_(chat), indexer_(indexer), rows_(store_.all()) {
    static constexpr auto lastProjectNote = "project";
    connect(&store_, &ProjectStore::changed, this, &ProjectList::follow);
    if (const ProjectId last = store_.find(store.note(lastProjectNote).toLongLong()).id; last != 0)
        chat.startIn(last);
    connect(&chat, &Chat::projectChanged, this, [this, &store, noted = chat.project()]() mutable {
        if (std::exchange(noted, chat_.project()) != chat_.project())
            store.setNote(lastProjectNote, QString::number(noted));
    });
}

int ProjectList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QVariant ProjectList::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Project& project = rows_[index.row()];
    return role == Name ? QVariant(project.name) : role == Id ? QVariant(project.id) : QVariant();
}

QHash<int, QByteArray> ProjectList::roleNames() const {
    return {{Name, "name"}, {Id, "projectId"}};
}

bool ProjectList::add() {
    const ProjectId project = store_.add(tr("New project"));
    latest_ = {store_.find(project), chat_.project(), chat_.id()};
    if (project != 0)
        open(project);
    return project != 0;
}

void ProjectList::takeBackIfUntouched() {
    const Addition added = std::exchange(latest_, {});
    if (added.project.id == 0 || store_.find(added.project.id) != added.project)
        return;
    chat_.startIn(added.projectBefore);
    chat_.open(added.chatBefore);
    store_.remove(added.project.id);
}

void ProjectList::open(qint64 project) {
    chat_.startIn(project);
    current_.refresh();
}

void ProjectList::refresh() {
    for (const Project& project : std::as_const(rows_))
        indexer_.follow(project);
}

void ProjectList::follow(ProjectId changed) {
    const Project project = store_.find(changed);
    const auto row = static_cast<int>(std::ranges::find(rows_, changed, &Project::id) - rows_.begin());
    if (project.id == 0 && row < rowCount()) {
        beginRemoveRows({}, row, row);
        rows_.removeAt(row);
        endRemoveRows();
        indexer_.forgetProject(changed);
    } else if (project.id != 0 && row == rowCount()) {
        beginInsertRows({}, row, row);
        rows_ << project;
        endInsertRows();
    } else if (project.id != 0) {
        if (std::exchange(rows_[row], project).sources != project.sources)
            indexer_.follow(project);
        emit dataChanged(index(row), index(row));
    }
}

} // namespace parlor::app
