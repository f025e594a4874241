#pragma once

#include "app/chat/message_list.h"

#include <QFutureWatcher>
#include <QPointer>
#include <QQuickTextDocument>
#include <QTimer>

namespace parlor::app {

/// Finds a text in the messages in view, as they are shown: without the marks of Markdown, and whatever its case
/// and accents.
class ChatFinder : public QObject {
    Q_OBJECT
    QML_ELEMENT

    Q_PROPERTY(parlor::app::MessageList* messages READ messages WRITE setMessages NOTIFY messagesChanged)
    Q_PROPERTY(QString query READ query WRITE setQuery NOTIFY queryChanged)
    /// Where a new query begins, if no match is in view.
    Q_PROPERTY(int startRow MEMBER startRow_ NOTIFY changed)
    /// Whether the count is still that of an earlier query.
    Q_PROPERTY(bool searching READ isSearching NOTIFY changed)
    Q_PROPERTY(int count READ count NOTIFY changed)
    /// The match in view: among all, its message's row, and among that message's. Each is -1 without one.
    Q_PROPERTY(int current READ current NOTIFY changed)
    Q_PROPERTY(int row READ row NOTIFY changed)
    Q_PROPERTY(int occurrence READ occurrence NOTIFY changed)

public:
    explicit ChatFinder(QObject* parent = nullptr);

    /// Goes round at either end.
    Q_INVOKABLE void step(int direction);
    /// Where a message's document shows its matches, in at most a few hundred pieces about its `occurrence`th. Each
    /// has an `area` of an `editor`, the message's or a table's, and says whether it is of that `current` one.
    Q_INVOKABLE static QVariantList marksIn(QQuickTextDocument* shown, const QString& query, int occurrence);
    /// The matches in some of a reply's text.
    Q_INVOKABLE static int countIn(const QString& markdown, const QString& query);

    MessageList* messages() const { return messages_; }
    void setMessages(MessageList* messages);
    QString query() const { return query_; }
    void setQuery(const QString& query);
    bool isSearching() const { return isNewQuery_; }
    int count() const { return ends_.isEmpty() ? 0 : ends_.last(); }
    int current() const { return current_; }
    int row() const;
    int occurrence() const { return current_ < 0 ? -1 : current_ - ends_.value(row() - 1); }

signals:
    void messagesChanged();
    void queryChanged();
    void changed();
    /// The user has gone to another match.
    void moved();

private:
    struct Tally {
        QString source;
        QString shown;
        int matches = 0;
    };
    using Tallies = QList<Tally>;

    static Tallies tally(const QList<ChatMessage>& messages, Tallies earlier, const QString& query);
    void search();
    void adopt();

    QPointer<MessageList> messages_;
    QString query_;
    bool isNewQuery_ = false;
    Tallies tallies_;
    QList<int> ends_; ///< The matches up to the end of each row.
    int current_ = -1;
    int startRow_ = -1;
    QFutureWatcher<Tallies> watcher_;
    QTimer pause_;
};

} // namespace parlor::app
