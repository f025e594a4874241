#pragma once

#include "app/chat/chat_exporter.h"
#include "app/chat/tidying.h"
#include "app/history/transfers.h"

#include <QAbstractListModel>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;

/// The sidebar: the chats of the project in view, the archive or, while there is a query, what it finds in all.
class ChatList : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(QString query READ query WRITE setQuery NOTIFY queryChanged)
    /// The row of the chat in view, or -1.
    Q_PROPERTY(int openRow READ openRow NOTIFY openRowChanged)
    /// The words that led to the chat in view, while its search lasts.
    Q_PROPERTY(QString foundText MEMBER foundText_ NOTIFY foundTextChanged)
    Q_PROPERTY(bool showsArchive READ showsArchive WRITE setShowsArchive NOTIFY showsArchiveChanged)
    Q_PROPERTY(int selectedCount READ selectedCount NOTIFY selectionChanged)
    Q_PROPERTY(parlor::app::Tidying* tidying READ tidying CONSTANT)
    Q_PROPERTY(parlor::app::ChatExporter* exporter READ exporter CONSTANT)
    Q_PROPERTY(parlor::app::Transfers* transfers READ transfers CONSTANT)
    Q_PROPERTY(QString notice READ notice WRITE setNotice NOTIFY noticeChanged)
    Q_PROPERTY(QString problem READ problem WRITE setProblem NOTIFY problemChanged)
    /// Lasts for as long as changes cannot be saved.
    Q_PROPERTY(QString savingProblem READ savingProblem NOTIFY savingProblemChanged)

public:
    /// MarkedTitle and Excerpt are as in ChatEntry. Whereabouts has the date and the place of what a search found.
    enum Role { Title = Qt::UserRole, MarkedTitle, Excerpt, Whereabouts, Heading, Selected };

    ChatList(ChatStore& store, Chat& chat);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;

    Q_INVOKABLE void open(int row);
    Q_INVOKABLE void rename(int row, const QString& title);

    Q_INVOKABLE void toggleSelected(int row);
    /// A selection grows from where it began. A new one begins at `start` or, given -1, at the row opened last.
    Q_INVOKABLE void selectUpTo(int row, int start);
    /// With what a search has yet to show.
    Q_INVOKABLE void selectAll();
    Q_INVOKABLE void clearSelection() { select({}); }

    /// These act on the whole selection if the row is in it or is -1, and otherwise on the row.
    Q_INVOKABLE void setPinned(int row, bool pinned);
    Q_INVOKABLE void setArchived(int row, bool archived) { tidying_.setArchived(takeTargetsOf(row), archived); }
    Q_INVOKABLE void moveToProject(int row, qint64 project) { tidying_.moveToProject(takeTargetsOf(row), project); }
    Q_INVOKABLE void remove(int row) { tidying_.remove(takeTargetsOf(row)); }
    /// Their `count`, whether all are `pinned` or `archived`, and the `project` that all are in, or else -1.
    Q_INVOKABLE QVariantMap describeTargets(int row) const;

    /// The rows may move while the user chooses a file or has a menu open, so those keep the chat itself.
    Q_INVOKABLE qint64 chatAt(int row) const { return entries_.value(row).chat; }
    /// Past the last if it is not listed.
    Q_INVOKABLE int rowOf(qint64 chat) const;
    /// A single chat joins the project in view, and is opened.
    Q_INVOKABLE void importFile(const QString& path);

    /// False, with a problem that says so, the first time that quitting would lose something.
    Q_INVOKABLE bool mayQuit();

    QString query() const { return query_; }
    void setQuery(const QString& query);
    int openRow() const;
    bool showsArchive() const { return showsArchive_; }
    void setShowsArchive(bool shows);
    int selectedCount() const { return static_cast<int>(selected_.size()); }
    Tidying* tidying() { return &tidying_; }
    ChatExporter* exporter() { return &exporter_; }
    Transfers* transfers() { return &transfers_; }
    QString notice() const { return notice_; }
    void setNotice(const QString& notice);
    QString problem() const { return problem_; }
    void setProblem(const QString& problem);
    QString savingProblem() const { return store_.database().savingProblem(); }

signals:
    void queryChanged();
    void openRowChanged();
    void foundTextChanged();
    void showsArchiveChanged();
    void selectionChanged();
    void noticeChanged();
    void problemChanged();
    void savingProblemChanged();

private:
    void reload();
    void setFoundText(const QString& text);
    void reloadFromTop();
    void show(const QList<ChatEntry>& fresh);
    void select(QSet<ChatId> chats);
    QList<ChatEntry> targetsOf(int row) const;
    QList<ChatEntry> takeTargetsOf(int row);
    QString groupOf(int row) const;
    QString whereaboutsOf(const ChatEntry& entry) const;

    ChatStore& store_;
    Chat& chat_;
    QList<ChatEntry> entries_;
    std::optional<ChatSearch> search_;
    Tidying tidying_;
    ChatExporter exporter_;
    Transfers transfers_;
    QSet<ChatId> selected_;
    ChatId anchor_ = 0; ///< Where a range of the selection starts.
    bool showsArchive_ = false;
    bool isShowing_ = false; ///< A view may ask for more while it is told of a change.
    ProjectId project_ = 0;
    QString query_;
    QString foundText_;
    QString notice_;
    QString problem_;
    bool hasWarnedOfQuitting_ = false;
};

} // namespace parlor::app
