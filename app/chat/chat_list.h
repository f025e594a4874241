#pragma once

#include "app/store/chat_store.h"

#include <QAbstractListModel>
#include <QUrl>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;

/// The sidebar: the chats of the project in view or, while there is a query, what it finds.
class ChatList : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(QString query READ query WRITE setQuery NOTIFY queryChanged)
    /// The row of the chat in view, or -1.
    Q_PROPERTY(int openRow READ openRow NOTIFY openRowChanged)
    Q_PROPERTY(bool canUndo READ canUndo NOTIFY deletedChanged)
    Q_PROPERTY(QString deletedTitle READ deletedTitle NOTIFY deletedChanged)
    Q_PROPERTY(QString notice READ notice WRITE setNotice NOTIFY noticeChanged)
    Q_PROPERTY(QString problem READ problem WRITE setProblem NOTIFY problemChanged)
    /// Lasts for as long as changes cannot be saved.
    Q_PROPERTY(QString savingProblem READ savingProblem NOTIFY savingProblemChanged)

public:
    enum Role { Title = Qt::UserRole, Pinned, Excerpt, Heading };
    enum Format { Markdown, Json };
    Q_ENUM(Format)

    ChatList(ChatStore& store, Chat& chat);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    Q_INVOKABLE void open(int row);
    Q_INVOKABLE void rename(int row, const QString& title);
    Q_INVOKABLE void setPinned(int row, bool pinned);
    /// 0 takes it out of any.
    Q_INVOKABLE void moveToProject(int row, qint64 project);
    Q_INVOKABLE void remove(int row);
    /// Brings back the latest of the chats deleted since the start.
    Q_INVOKABLE void undoRemove();

    /// The rows may move while the user chooses a file, so an export takes the chat itself.
    Q_INVOKABLE qint64 chatAt(int row) const { return entries_.value(row).chat; }
    /// A file name made from the row's title.
    Q_INVOKABLE QString exportName(int row, parlor::app::ChatList::Format format) const;
    Q_INVOKABLE static QString exportFolder();
    Q_INVOKABLE void exportChat(qint64 chat, parlor::app::ChatList::Format format, const QString& path);
    Q_INVOKABLE void importChat(const QUrl& location);
    Q_INVOKABLE void importFile(const QString& path) { importChat(QUrl::fromLocalFile(path)); }

    /// False, with a problem that says so, the first time that quitting would lose something.
    Q_INVOKABLE bool mayQuit();

    QString query() const { return query_; }
    void setQuery(const QString& query);
    int openRow() const;
    bool canUndo() const { return !deleted_.isEmpty(); }
    QString deletedTitle() const { return canUndo() ? deleted_.last().title : QString(); }
    QString notice() const { return notice_; }
    void setNotice(const QString& notice);
    QString problem() const { return problem_; }
    void setProblem(const QString& problem);
    QString savingProblem() const { return store_.database().savingProblem(); }

signals:
    void queryChanged();
    void openRowChanged();
    void deletedChanged();
    void noticeChanged();
    void problemChanged();
    void savingProblemChanged();

private:
    void reload();
    QString groupOf(int row) const;

    ChatStore& store_;
    Chat& chat_;
    QList<ChatEntry> entries_;
    QList<ChatEntry> deleted_;
    ProjectId project_ = 0;
    MessageId foundMessage_ = 0;
    QString query_;
    QString notice_;
    QString problem_;
    bool hasWarnedOfQuitting_ = false;
};

} // namespace parlor::app
