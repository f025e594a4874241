#pragma once

#include "app/message/project.h"
#include "app/search/index_status.h"

#include <QHash>
#include <QUrl>
#include <QVariant>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;
class Indexer;
class ProjectStore;

/// The project of the chat in view, and the state of its index. Changes are saved as they are made.
class OpenProject : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by ProjectList")

    /// 0 if the chat is in none. It is a double since qmllint 6.4 knows no 64-bit integer.
    Q_PROPERTY(double projectId READ idAsNumber NOTIFY changed)
    Q_PROPERTY(QString name READ name WRITE setName NOTIFY changed)
    Q_PROPERTY(QString instructions READ instructions WRITE setInstructions NOTIFY changed)
    Q_PROPERTY(QString model READ model WRITE setModel NOTIFY changed)
    Q_PROPERTY(QString modelName READ modelName NOTIFY changed)
    /// Each has a `name`, a `path` and `isFolder`.
    Q_PROPERTY(QVariantList sources READ sources NOTIFY sourcesChanged)

    /// Such as "Reading files: 120 to go".
    Q_PROPERTY(QString status READ status NOTIFY statusChanged)
    /// From 0 to 1, or negative while nothing is under way.
    Q_PROPERTY(double progress READ progress NOTIFY statusChanged)
    Q_PROPERTY(QString failure READ failure NOTIFY statusChanged)
    /// Each has a `name`, a `reason` and `isPartial`.
    Q_PROPERTY(QVariantList problems READ problems NOTIFY problemsChanged)
    /// The name of the model that searches by meaning; empty if there is none.
    Q_PROPERTY(QString embedder READ embedder NOTIFY statusChanged)
    /// Whether the chat's questions get passages, of a project or not, and only by their words.
    Q_PROPERTY(bool wantsEmbedder READ wantsEmbedder NOTIFY statusChanged)

public:
    OpenProject(ProjectStore& store, Chat& chat, Indexer& indexer);

    /// Takes a file or a folder.
    Q_INVOKABLE void addSource(const QString& path);
    Q_INVOKABLE void addDropped(const QUrl& location) { addSource(location.toLocalFile()); }
    Q_INVOKABLE void removeSource(int index);
    /// Looks for changes in the sources.
    Q_INVOKABLE void refresh();
    /// Its chats and its sources' own files stay.
    Q_INVOKABLE void remove();

    qint64 id() const { return project_.id; }
    QString name() const { return project_.name; }
    void setName(const QString& name);
    QString instructions() const { return project_.instructions; }
    void setInstructions(const QString& instructions) { change(&Project::instructions, instructions); }
    QString model() const { return project_.model; }
    void setModel(const QString& path) { change(&Project::model, path); }
    QString modelName() const;
    QVariantList sources() const;

    QString status() const;
    double progress() const;
    QString failure() const { return statuses_.value(id()).failure; }
    QVariantList problems() const;
    QString embedder() const;
    bool wantsEmbedder() const;

signals:
    void changed();
    void sourcesChanged();
    void statusChanged();
    void problemsChanged();

private:
    double idAsNumber() const { return static_cast<double>(id()); }
    template <typename Value>
    void change(Value Project::* field, const Value& value) {
        Project edited = project_;
        edited.*field = value;
        save(edited);
    }
    void save(const Project& project);
    void follow();
    void takeStatus(ProjectId project, const IndexStatus& status);

    ProjectStore& store_;
    Chat& chat_;
    Indexer& indexer_;
    Project project_;
    QHash<ProjectId, IndexStatus> statuses_;
};

} // namespace parlor::app
