#pragma once

#include "app/message/conversation.h"

namespace parlor::app {

class ChatDatabase;

/// A chat in the sidebar.
struct ChatEntry {
    ChatId chat = 0;
    QString title;
    bool pinned = false;
    qint64 updated = 0; ///< In milliseconds since 1970.
    ProjectId project = 0;
    bool archived = false;

    // A search adds these. The marked title and the excerpt are HTML, in which only the matches have markup: <b>.
    MessageId message = 0; ///< The one with most of the words; 0 if only the title has any.
    QString markedTitle = {};
    QString excerpt = {};
    QString match = {}; ///< The longest in that message, as it spells it; empty unless it is in its text.
};

QList<ChatId> idsOf(const QList<ChatEntry>& entries);

/// Those of a project or, given 0, of none, that are not archived: the pinned first, and then the latest.
QList<ChatEntry> listChats(ChatDatabase& database, ProjectId project);
/// Of every project, the latest first.
QList<ChatEntry> listArchivedChats(ChatDatabase& database);

std::optional<ChatEntry> findChat(ChatDatabase& database, ChatId chat);

/// Finds the chats that have every word of a query somewhere: in the title, in a message on any branch, or in the name
/// of a file. It gives the latest first, a few at a time, so the cost follows what is shown and not what matches.
class ChatSearch {
public:
    /// The query has no operators.
    ChatSearch(ChatDatabase& database, const QString& query);

    /// Fewer only at the end.
    QList<ChatEntry> next(int count);
    bool isDone() const { return candidates_.isEmpty(); }

private:
    struct Candidate {
        ChatId chat = 0;
        QString titleWords;
    };

    /// From the quickest to the surest.
    enum class LookUp { IfRare, Loosely, Exactly };

    void narrow(LookUp way);
    std::optional<ChatEntry> examine(const Candidate& candidate);

    ChatDatabase* database_;
    QStringList patterns_;
    QStringList unlooked_;        ///< The patterns that have not narrowed the candidates.
    QList<Candidate> candidates_; ///< Not yet examined.
    int misses_ = 0;
};

} // namespace parlor::app
