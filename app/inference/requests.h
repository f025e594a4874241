#pragma once

#include "app/message/part.h"
#include "app/message/token_record.h"
#include "app/scheduler/model_setup.h"
#include "engine/session/session.h"

#include <QString>

/// What crosses between the GUI thread and the engine thread, always by value.
namespace parlor::app {

using RequestId = quint64;

/// In place of a chat's id: a cache for passing work, which is never saved. 0 is the chat that has no id yet.
inline constexpr qint64 noChat = -1;

/// The settings that need no loading.
struct Preferences {
    bool speculate = true;
    bool readAhead = true;
    bool readAheadOnBattery = false;
    std::uint64_t cacheLimit = UINT64_MAX;
    std::chrono::milliseconds sleepAfter = {}; ///< The idle time after which the model is unloaded; 0 is never.
    QString powerSupplies = {};                ///< For isOnBattery().
};

struct LoadRequest {
    std::filesystem::path path;
    ModelSetup setup = {};
    std::stop_token stop = {};
};

/// The final event of a request that loads, resizes or unloads.
struct ModelResult {
    enum class Outcome { Done, Cancelled, Failed };

    Outcome outcome = Outcome::Done;
    QString error = {};
    std::optional<LoadedModel> model = {}; ///< What is loaded now, whatever the outcome.
    bool isAboutHosts = false;             ///< Whether `error` is about the hosts.
};

struct ReplyRequest {
    std::vector<Message> messages;
    ReplyOptions options = {};
    ChatOptions chat = {};
    std::stop_token stop = {};
    /// What the tokens of `chat.replyStart` stood for when they were recorded.
    QByteArray startSpelling = {};
    qint64 chatId = 0; ///< Whose cache it uses.
};

/// What Send would ask for, were it pressed now.
struct ReadAheadRequest {
    qint64 chatId = 0;
    std::vector<Message> messages = {};
    ChatOptions chat = {};
    bool mayBeRead = true; ///< If not, it only gets its Outlook, and the cache stays as it is.
    int addedTokens = 0;   ///< That Send will add to the last message.
    /// Nothing is typed yet, so the chat is read only if its cache is of little use, as on another day.
    bool isChatAlone = false;
};

/// A few words about a chat, which the model writes when it has nothing else to do.
struct TitleRequest {
    qint64 chatId = 0;
    std::vector<Message> messages = {};
    ChatOptions chat = {};
};

/// The wait that an unsent message would have.
struct Outlook {
    qint64 chatId = 0;
    int promptTokens = 0;
    int unreadTokens = 0;
    double seconds = 0;    ///< To the first word; 0 while no speed has been measured.
    int pictureEffort = 0; ///< As in PromptSize.
};

/// Times are by the wall clock, so they include whatever else the machine did between steps.
struct ReplyStats {
    int promptTokens = 0; ///< Those that the cache lacked.
    int readTokens = 0;
    int replyTokens = 0;
    double promptSeconds = 0; ///< Up to the first token.
    double replySeconds = 0;  ///< From the first token to the latest.
    int pictureEffort = 0;    ///< This and the next are as in ReplyProgress.
    int spentEffort = 0;

    double tokensPerSecond() const { return replySeconds > 0 ? (replyTokens - 1) / replySeconds : 0; }
};

struct CacheFill {
    int used = 0;
    int pinned = 0; ///< The part of `used` that is never forgotten.

    static CacheFill of(const Session& session) { return {session.usedTokens(), session.pinnedTokens()}; }
};

/// What a reply starts from.
struct ReplyOpening {
    QByteArray prompt;
    Parts parts; ///< As ReplyProgress::replyStart.
};

/// One step of a reply: a batch of the prompt, or a token.
struct TokenEvent {
    Parts parts; ///< What the step wrote.
    ReplyStats stats;
    CacheFill fill;
    int firstRememberedMessage = 0;           ///< As in ReplyProgress.
    std::optional<ReplyOpening> opening = {}; ///< In the first event.
    std::optional<RatedToken> rated = {};     ///< The end token too.
    std::vector<ToolCall> calls = {};
};

/// The final event of a reply.
struct ReplyResult {
    std::optional<StopReason> reason = {}; ///< Empty if the reply failed.
    QString error = {};                    ///< May quote the conversation, so it is never logged.
    ReplyStats stats = {};
    std::vector<std::string> notices = {};
};

} // namespace parlor::app
