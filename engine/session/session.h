#pragma once

#include "engine/decode/odds.h"
#include "engine/decode/too_ambiguous.h"
#include "engine/session/engine.h"
#include "engine/text/message.h"

#include <chrono>
#include <exception>
#include <map>
#include <optional>
#include <span>

namespace parlor {

struct SessionOptions {
    int context = 0; ///< The cache's capacity in tokens; 0 is the model's default, or less if memory is short.
    int batch = 0;   ///< Tokens a forward call; 0 is the engine's choice.
    CacheType cache = CacheType::F16;
    /// Tokens that stay at the cache's start when it wraps, up to half of it. Unset: the system prompt, and at least 4.
    std::optional<int> sinks = std::nullopt;
};

struct ReplyOptions {
    static constexpr int defaultMaxTokens = 32768;

    Sampling sampling = {};
    /// Without a limit, a reply that only repeats itself ends with StopReason::Loop. Any other may fill the context or,
    /// if that wraps, have `defaultMaxTokens`.
    std::optional<int> maxTokens = std::nullopt;
    bool ignoreEnd = false; ///< Go on past the model's end tokens.
    /// When the cache is full, forget the oldest tokens after the sinks and go on, rather than end the reply.
    bool wrap = true;
    /// If set, the steps report their Odds, with this many of the likeliest tokens.
    std::optional<int> alternatives = std::nullopt;
    /// Once a chat's reply has this many tokens of thinking, it is ended as by Session::endThinking().
    std::optional<int> thinkingBudget = std::nullopt;
    /// Guess several tokens ahead where that saves time, and check them in one batch. The text is the same either way,
    /// except where a batch's different rounding tips a near tie.
    bool speculate = true;
    /// Added to these tokens' logits before each is drawn. The Odds do not show them.
    std::map<Token, float> biases = {};
    /// A completion reports ReplyProgress::promptOdds. It then reuses only the tokens whose odds it has kept.
    bool scoresPrompt = false;
    /// A length of the prompt at which others are likely to branch off. A cache that cannot go back to just any length
    /// keeps a snapshot there.
    int branchAt = 0;
};

struct ChatOptions {
    /// What a template takes as now. Where it prints another text for it, the chat is read again.
    std::chrono::system_clock::time_point now = std::chrono::system_clock::now();
    std::optional<bool> thinking = std::nullopt; ///< Unset leaves it to the template.
    std::string templateSource = {};             ///< Jinja, in place of the model's own.
    std::string templateVariables = {};          ///< A JSON object.
    /// The last message is a reply that was cut short, in its thinking if it has no content. The steps add to it. Its
    /// `toolCalls` are left out, and nothing in its text is read as a call.
    bool continuesLast = false;
    /// The reply's first tokens, as earlier steps gave or offered them. They are read with the prompt, and the steps
    /// add to them. Not together with `continuesLast`.
    std::vector<Token> replyStart = {};
    ToolOptions tools = {}; ///< For any model: see ModelInfo::canCallTools.
    /// A JSON Schema, which is enforced on the answer while it is sampled. The thinking stays free. It does not go
    /// with `continuesLast` or `replyStart`.
    std::string jsonSchema = {};
};

/// Thrown for a prompt that exceeds a context which may not wrap.
class ContextExceeded : public Error {
public:
    ContextExceeded(const std::string& message, int tokens) : Error(message), promptTokens(tokens) {}

    int promptTokens;
};

/// Thrown for messages with pictures, where ModelInfo::eyesight is unset.
class CannotSee : public Error {
public:
    using Error::Error;
};

/// More reasons may be added.
enum class StopReason { End, Length, ContextFull, Stopped, Loop };

/// What one call of Session::step() did.
struct Step {
    std::optional<Token> token;     ///< Empty while the prompt is read, and for the end token.
    std::string text;               ///< Whole UTF-8 characters; may be empty.
    std::string thinking;           ///< In a chat, the model's thinking comes here and not in `text`.
    std::optional<StopReason> stop; ///< Set on the reply's last step, which may also carry a token and text.
    /// If asked for, whenever the model chose a token, the end token too. Those that end its thinking for it have none.
    std::optional<Odds> odds;
    std::vector<ToolCall> toolCalls = {}; ///< Each comes once it is whole, and never in `text`.
};

/// The reply under way, or the last one.
struct ReplyProgress {
    std::vector<Token> prompt; ///< As the model sees it.
    int reusedTokens = 0;      ///< The start of the prompt, found in the cache.
    int readTokens = 0;        ///< Reaches prompt.size() - reusedTokens.
    int replyTokens = 0;
    /// Once the cache has wrapped, the index of the first message after the system prompt that the model still sees
    /// whole; the reply counts as one more message. 0 while nothing is forgotten.
    int firstRememberedMessage = 0;
    int forgottenTokens = 0;
    double prefillTokensPerSecond = 0;
    double decodeTokensPerSecond = 0; ///< Over the time spent inside step().
    std::vector<std::string> notices; ///< Such as that the system prompt was folded into the first message.
    Message replyStart; ///< The text, thinking and calls of ChatOptions::replyStart. No step repeats them.
    int draftedTokens = 0;
    int acceptedTokens = 0; ///< Of the drafted ones: each saved a forward pass.
    /// As in PictureCost, for the pictures that no cache has. They are encoded as the reading reaches them.
    int pictureEffort = 0;
    int spentEffort = 0; ///< Reaches that.
    /// If asked for, those of the prompt's tokens from the second on, as far as they have been read.
    std::vector<Odds> promptOdds;
};

/// The reading that a reply would begin with.
struct PromptSize {
    int tokens = 0;        ///< As the model would see it.
    int unreadTokens = 0;  ///< Those that the cache lacks.
    int wholeTokens = 0;   ///< With any that would be left out for want of room.
    int pictureEffort = 0; ///< As in ReplyProgress.
};

/// What a new prompt has in common with a session.
struct Overlap {
    int promptTokens = 0;
    int systemTokens = 0;  ///< Those of them before the first turn.
    int reusedTokens = 0;  ///< As ReplyProgress would give them.
    int sharedTokens = 0;  ///< The first tokens that are the same in both, whether the session has read them or not.
    bool isSequel = false; ///< It carries on from the session's last prompt.
};

class Session;

/// One session's part in Session::stepTogether().
struct SharedStep {
    Session* session;
    std::stop_token stop = {};
    Step made = {};
    std::exception_ptr error = nullptr; ///< What Session::step() would have thrown.
};

/// One conversation's cache, and the reply being made from it. The engine must outlive it.
class Session {
public:
    /// Throws an Error if the cache cannot fit in memory.
    explicit Session(Engine& engine, const SessionOptions& options = {});
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    /// Starts the reply to a conversation, in place of any under way. Only what the cache lacks will be read. Throws an
    /// Error, with the cache untouched, if the template refuses the messages or the prompt exceeds a context that may
    /// not wrap.
    void startChat(std::span<const Message> messages, const ReplyOptions& options, const ChatOptions& chat = {});

    /// Likewise for tokens, which are used as they are.
    void startCompletion(std::span<const Token> prompt, const ReplyOptions& options);

    /// Like startChat(), for a conversation whose last message is still being written. The steps read what more typing
    /// is unlikely to change, make no token, and end with StopReason::End.
    void startReadingAhead(std::span<const Message> messages, const ChatOptions& chat = {});

    /// What startChat() would have to read for a new reply. It changes nothing, whereas starting drops whatever the
    /// cache holds beyond the shared tokens. Throws an Error if the template refuses the messages.
    PromptSize measureChat(std::span<const Message> messages, const ChatOptions& chat = {}) const;

    /// How each of some sessions of one engine would serve a prompt, which is made only once. They change nothing, and
    /// throw as starting does.
    static std::vector<Overlap> compare(std::span<const Session* const> sessions, std::span<const Message> messages,
                                        const ReplyOptions& options, const ChatOptions& chat);
    static std::vector<Overlap> compare(std::span<const Session* const> sessions, std::span<const Token> prompt,
                                        const ReplyOptions& options);

    /// Reads one batch of the prompt, encodes some of a picture, or makes one token. `stop` is also checked between
    /// layers, and ends the reply with StopReason::Stopped; what was read before stays in the cache. Throws an Error if
    /// the model's numbers are not finite or no reply is under way, TooAmbiguous for such a schema, and FileChanged or
    /// HostLost if the model must be loaded again.
    Step step(const std::stop_token& stop = {});

    /// A step of each of several sessions of one engine, in one forward call, which takes little longer than one of
    /// them would. Those that read a prompt share a batch, or a slice of one while another is writing, so a step may be
    /// empty. In company no reply guesses ahead, and `stop` is checked only between steps.
    static void stepTogether(std::span<SharedStep> steps);

    /// The calls that later steps will give, as far as they are written: each has its name, and the start of its
    /// arguments. A call that the reply never finishes comes as text instead.
    std::vector<ToolCall> pendingCalls() const;

    /// Applies from the next step.
    void setSampling(const Sampling& sampling);

    /// Has the model answer now: the next steps give the marker that closes its thinking, as if it had chosen that.
    /// It holds for the rest of the reply, so it also ends thinking that has yet to begin.
    void endThinking();

    const ReplyProgress& progress() const;

    /// The bytes of some tokens, such as progress().prompt, with control tokens spelt out. A token may hold only part
    /// of a character.
    std::string spell(std::span<const Token> tokens) const;

    enum class Logits { None, Last, All };
    using LogitsSink = std::function<void(std::span<const float> row)>;

    /// Appends tokens to the cache, which wraps if need be, ending any reply, and hands the wanted rows of logits to
    /// `sink` in order.
    void evaluate(std::span<const Token> tokens, Logits wanted, const LogitsSink& sink = nullptr);

    /// Likewise for a conversation's whole prompt, pictures too, in an emptied cache. progress() has its tokens by the
    /// time that `sink` is called.
    void evaluateChat(std::span<const Message> messages, const ChatOptions& chat, Logits wanted,
                      const LogitsSink& sink = nullptr);

    /// Empties the cache, and ends any reply.
    void clear();

    /// Writes some of the cache to a file, in a few milliseconds, and returns whether the file now has all of it. Call
    /// it until then; the session may be used in between. Only what the file lacks is added. Throws an Error if the
    /// file cannot be written, or would take more than `mostBytes`.
    bool save(const std::filesystem::path& path, std::uint64_t mostBytes = UINT64_MAX);

    /// Replaces the cache with a saved one. Returns false, with the cache empty, if it was stopped, or if the file is
    /// missing, damaged or not a cache of this model and these options. Throws an Error if it cannot be opened. The
    /// file stays as it is, except that this model's cache with damaged blocks is emptied, so that save() can mend it.
    bool restore(const std::filesystem::path& path, const std::stop_token& stop = {});

    /// Replaces the cache with a copy of another's, which has the same engine and options and may be in mid-reply.
    /// It is left empty if a GPU's cache cannot be had. Throws an Error for a model that is spread over hosts.
    void copyFrom(Session& other);

    /// About the memory that it has come to hold, which MemoryPlan::session() bounds.
    std::uint64_t heldBytes() const;

    /// At most capacity().
    int usedTokens() const;
    /// The part of usedTokens() that wrapping keeps.
    int pinnedTokens() const;
    int capacity() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace parlor
