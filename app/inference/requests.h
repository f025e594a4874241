#pragma once

#include "app/inference/token_record.h"
#include "engine/session/session.h"

#include <QString>

/// What crosses between the GUI thread and the engine thread, always by value.
namespace parlor::app {

using RequestId = quint64;

/// What cannot change without a new cache, or without loading again.
struct ModelSetup {
    Compute compute = Compute::Auto;
    int context = 0; ///< 0 is the model's default. Never more than the model was trained for is used.

    bool operator==(const ModelSetup&) const = default;
};

struct LoadRequest {
    std::filesystem::path path;
    ModelSetup setup = {};
    std::stop_token stop = {};
};

struct LoadProgress {
    bool restoring = false; ///< The new model failed, and the one that made room for it is coming back.
    double fraction = 0;
};

struct LoadedModel {
    ModelInfo info;
    ModelSetup setup; ///< As it was asked for.
    QString computeDescription;
    int capacity = 0;
    std::uint64_t cacheBytes = 0;
};

/// The final event of a request that loads, resizes or unloads.
struct ModelResult {
    enum class Outcome { Done, Cancelled, Failed };

    Outcome outcome = Outcome::Done;
    QString error = {};
    std::optional<LoadedModel> model = {}; ///< What is loaded now, whatever the outcome.
};

struct ReplyRequest {
    std::vector<Message> messages;
    ReplyOptions options = {};
    ChatOptions chat = {};
    std::stop_token stop = {};
    /// What the tokens of `chat.replyStart` stood for when they were recorded.
    QByteArray startSpelling = {};
};

/// Times are by the wall clock, so they include whatever else the machine did between steps.
struct ReplyStats {
    int promptTokens = 0; ///< Those that the cache lacked.
    int readTokens = 0;
    int replyTokens = 0;
    double promptSeconds = 0; ///< Up to the first token.
    double replySeconds = 0;  ///< From the first token to the latest.

    double tokensPerSecond() const { return replySeconds > 0 ? (replyTokens - 1) / replySeconds : 0; }
};

struct CacheFill {
    int used = 0;
    int pinned = 0; ///< The part of `used` that is never forgotten.
};

/// What a reply starts from.
struct ReplyOpening {
    QByteArray prompt;
    /// As ReplyProgress::replyStart.
    QString text;
    QString thinking;
};

/// One step of a reply: a batch of the prompt, or a token.
struct TokenEvent {
    QString text;
    QString thinking;
    ReplyStats stats;
    CacheFill fill;
    int firstRememberedMessage = 0;           ///< As in ReplyProgress.
    std::optional<ReplyOpening> opening = {}; ///< In the first event.
    std::optional<RatedToken> rated = {};     ///< The end token too.
};

/// The final event of a reply.
struct ReplyResult {
    std::optional<StopReason> reason = {}; ///< Empty if the reply failed.
    QString error = {};                    ///< May quote the conversation, so it is never logged.
    ReplyStats stats = {};
    std::vector<std::string> notices = {};
};

} // namespace parlor::app
