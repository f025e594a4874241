#pragma once

#include "app/database/chat_database.h"
#include "app/message/project.h"

namespace parlor::app {

/// The projects, which are kept with the chats and held in memory.
class ProjectStore : public QObject {
    Q_OBJECT

public:
    explicit ProjectStore(ChatDatabase& database);

    /// The oldest first.
    const QList<Project>& all() const { return projects_; }
    /// An empty one if there is none.
    Project find(ProjectId id) const;

    /// Returns 0 if it could not be saved.
    ProjectId add(const QString& name) { return bring({.name = name}); }
    /// Likewise, but one whose uid is known stays as it is.
    ProjectId bring(Project project);
    void save(const Project& project);
    /// Its chats stay, outside any project.
    void remove(ProjectId id);

signals:
    void changed(parlor::app::ProjectId id);

private:
    ChatDatabase& database_;
    QList<Project> projects_;
};

} // namespace parlor::app
