#pragma once

#include "app/projects/open_project.h"

#include <QAbstractListModel>

namespace parlor::app {

class ChatStore;

/// The projects in the sidebar. It also keeps their indexes up to date.
class ProjectList : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::OpenProject* current READ current CONSTANT)

public:
    enum Role { Name = Qt::UserRole, Id };

    /// It opens the project that was last in view.
    ProjectList(ChatStore& store, Chat& chat, Indexer& indexer);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    /// Starts a chat in a new project. Returns whether that could be saved.
    Q_INVOKABLE bool add();
    /// Undoes the latest add(), back to the chat that was in view, unless something of that project has been changed.
    Q_INVOKABLE void takeBackIfUntouched();
    /// Starts a chat in a project, or with 0 outside any.
    Q_INVOKABLE void open(qint64 project);
    /// Looks for changes in the sources of all of them.
    void refresh();

    OpenProject* current() { return &current_; }

private:
    struct Addition {
        Project project;
        ProjectId projectBefore = 0;
        qint64 chatBefore = 0;
    };

    void follow(ProjectId changed);

    ProjectStore& store_;
    Chat& chat_;
    Indexer& indexer_;
    QList<Project> rows_;
    Addition latest_;
    OpenProject current_{store_, chat_, indexer_};
};

} // namespace parlor::app
