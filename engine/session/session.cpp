#include "engine/session/session.h"

#include "engine/base/fail.h"
#include "engine/decode/sampler.h"
#include "engine/model/forward.h"
#include "engine/session/internals.h"
#include "engine/session/reply_text.h"
#include "engine/session/transcript.h"

#include <algorithm>
#include <deque>
#include <random>

namespace parlor {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t fewestSinks = 4;
constexpr std::size_t mostLogitBytes = 64'000'000;

struct Reply {
    ReplyOptions options;
    std::uint64_t ownSeed = std::random_device()();
    std::optional<ReplyText> text = {};
    std::size_t snapshotAt = 0; ///< Where the generation prompt starts: many templates rewrite all that follows.
    std::vector<std::size_t> messageDistances =
        {};                          ///< From each message's start to the prompt's end; then the reply's.
    std::size_t givenTokens = 0;     ///< Of ChatOptions::replyStart.
    bool isGivenWhole = false;       ///< They end the reply.
    std::deque<Token> dictated = {}; ///< The next steps' tokens, which need no forward pass.
    double readingSeconds = 0;
    double decodingSeconds = 0;
    int decodingSteps = 0;
};

CacheOptions affordableCache(const Engine::State& engine, const SessionOptions& options) {
    const std::uint64_t available = availableMemory();
    const int context = options.context != 0
                            ? options.context
                            : engine.contents.contextWithin(available, engine.info.defaultContext, options.cache);
    const CacheOptions cache = engine.contents.cacheOptions(context, options.batch, options.cache);
    const std::uint64_t needed = Sequence::cacheBytes(engine.model, cache);
    if (needed > available)
        fail("A context of {} tokens needs {} for its cache, and only {} of memory is free. Choose a shorter context.",
             context, describeBytes(needed), describeBytes(available));
    return cache;
}

} // namespace

class Session::State {
public:
    State(Engine::State& owner, const SessionOptions& options)
        : engine(owner), sequence(engine.model, affordableCache(engine, options)), sinks(options.sinks) {
        pin(0);
    }

    Engine::State& engine;
    Sequence sequence;
    Cache& cache = sequence.cache;
    std::optional<int> sinks;
    Transcript transcript{cache};
    std::optional<Reply> reply;
    ReplyProgress progress;

    void checkVocabulary(std::span<const Token> tokens) const {
        for (const Token token : tokens)
            if (token < 0 || token >= engine.info.vocabulary)
                fail("The token {} is outside the model's vocabulary of {}.", token, engine.info.vocabulary);
    }

    void check(std::span<const Token> prompt, const ReplyOptions& options) const {
        checkSampling(options.sampling);
        checkVocabulary(prompt);
        if (options.alternatives.value_or(0) < 0)
            fail("The number of alternatives cannot be negative.");
        if (prompt.empty())
            fail("The prompt is empty.");
        if (!options.wrap && prompt.size() > cache.options().capacity)
            fail("The conversation has {} tokens, and the context holds {}. Raise the context length, or start a new "
                 "chat.",
                 prompt.size(), cache.options().capacity);
    }

    void pin(std::size_t systemTokens) {
        cache.setSinks(sinks ? static_cast<std::size_t>(std::max(*sinks, 0)) : std::max(systemTokens, fewestSinks));
    }

    /// Once the transcript has become the prompt.
    Reply& beginReply(const ReplyOptions& options, std::optional<ReplyText> text) {
        progress = {};
        progress.prompt = transcript.tokens();
        progress.reusedTokens = static_cast<int>(cache.length());
        return reply.emplace(Reply{.options = options, .text = std::move(text)});
    }

    /// Reads the next `count` unread tokens. Returns the logits of the last `logitRows`, or nothing if it was stopped.
    std::optional<std::span<float>> read(std::size_t count, std::size_t logitRows, const std::stop_token& stop) {
        logits_.resize(logitRows * engine.model.spec.vocabulary);
        if (!forward(engine.model, sequence, engine.workspace, {transcript.unread().first(count), logits_}, stop))
            return std::nullopt;
        cache.commit();
        return logits_;
    }

    Step advance(Reply& current, const std::stop_token& stop) {
        Step step;
        if (current.isGivenWhole)
            step.stop = StopReason::End;
        if (step.stop || (progress.replyTokens > 0 && dictate(current, step)))
            return step;

        const Clock::time_point started = Clock::now();
        const std::size_t before = cache.length();
        const std::size_t unread = transcript.unread().size();
        std::size_t count = std::min(unread, cache.options().batch);
        if (before < current.snapshotAt && !cache.rewindsWithinBatch())
            count = std::min(count, current.snapshotAt - before);

        const auto logits = read(count, count == unread ? 1 : 0, stop);
        if (!logits) {
            step.stop = StopReason::Stopped;
            return step;
        }
        if (before <= current.snapshotAt && current.snapshotAt <= cache.length())
            cache.takeSnapshot(current.snapshotAt);
        if (count == unread)
            choose(current, *logits, step);

        const double seconds = std::chrono::duration<double>(Clock::now() - started).count();
        if (before < progress.prompt.size()) {
            progress.readTokens += static_cast<int>(count);
            progress.prefillTokensPerSecond = progress.readTokens / (current.readingSeconds += seconds);
        } else {
            progress.decodeTokensPerSecond = ++current.decodingSteps / (current.decodingSeconds += seconds);
        }
        noteWhatIsForgotten(current);
        return step;
    }

    void noteWhatIsForgotten(const Reply& current) {
        const auto remembered = transcript.remembered();
        if (!remembered)
            return;
        progress.forgottenTokens = static_cast<int>(transcript.forgotten());
        const auto isForgotten = [&](std::size_t distance) { return distance + progress.replyTokens > *remembered; };
        const auto& distances = current.messageDistances;
        progress.firstRememberedMessage =
            static_cast<int>(std::ranges::partition_point(distances, isForgotten) - distances.begin());
    }

private:
    /// Gives the next token of the marker that ends the thinking, if that is due. Its tokens wait in the transcript,
    /// and the next forward pass reads them in one batch.
    bool dictate(Reply& current, Step& step) {
        const auto& budget = current.options.thinkingBudget;
        if (current.dictated.empty() && current.text && budget && current.text->thinkingTokens() >= *budget) {
            const std::vector<Token> tokens = current.text->endOfThinking(engine.contents.requireTokenizer());
            current.dictated.assign(tokens.begin(), tokens.end());
        }
        if (current.dictated.empty())
            return false;
        accept(current, current.dictated.front(), step);
        current.dictated.pop_front();
        return true;
    }

    void choose(Reply& current, std::span<float> logits, Step& step) {
        const ReplyOptions& options = current.options;
        if (options.maxTokens <= 0) {
            step.stop = StopReason::Length;
            return;
        }
        if (dictate(current, step))
            return;
        const double random =
            randomAt(options.sampling.seed.value_or(current.ownSeed), current.givenTokens + progress.replyTokens);
        const Token token = sampler_.choose(logits, transcript.tokens(), options.sampling, random);
        if (options.alternatives)
            step.odds = sampler_.odds(logits, token, *options.alternatives);
        const auto& tokenizer = engine.contents.tokenizer;
        if (!options.ignoreEnd && tokenizer && tokenizer->endsReply(token))
            step.stop = StopReason::End;
        else
            accept(current, token, step);
    }

    void accept(Reply& current, Token token, Step& step) {
        const ReplyOptions& options = current.options;
        step.token = token;
        transcript.append({&token, 1});
        ++progress.replyTokens;
        if (current.text && current.text->add(token, step) && !options.ignoreEnd)
            step.stop = StopReason::End;
        else if (progress.replyTokens >= options.maxTokens)
            step.stop = StopReason::Length;
        else if (!options.wrap && transcript.tokens().size() > cache.options().capacity)
            step.stop = StopReason::ContextFull;
    }

    Sampler sampler_;
    std::vector<float> logits_;
};

Session::Session(Engine& engine, const SessionOptions& options)
    : state_(std::make_unique<State>(*engine.state_, options)) {}

Session::~Session() = default;

void Session::startChat(std::span<const Message> messages, const ReplyOptions& options, const ChatOptions& chat) {
    const ModelFile::Contents& contents = state_->engine.contents;
    const Tokenizer& tokenizer = contents.requireTokenizer();
    const ChatFormat format = chat.templateSource.empty()
                                  ? contents.requireChatFormat()
                                  : ChatFormat(contents.checkpoint, tokenizer, chat.templateSource);
    if (chat.continuesLast && (messages.empty() || messages.back().role != "assistant"))
        fail("Only a reply can be continued, and the last message is not one.");
    if (chat.continuesLast && !chat.replyStart.empty())
        fail("A reply can go on from its text or from its tokens, and not from both.");
    ChatPrompt prompt = format.prompt(messages.first(messages.size() - (chat.continuesLast ? 1 : 0)), tokenizer,
                                      chat.now, {.thinking = chat.thinking, .variables = chat.templateVariables});
    ReplyText text(tokenizer, &prompt);
    const std::vector<Token> written = chat.continuesLast ? text.resume(tokenizer, messages.back()) : chat.replyStart;
    prompt.tokens.insert(prompt.tokens.end(), written.begin(), written.end());
    state_->check(prompt.tokens, options);
    Step given;
    bool isGivenWhole = false;
    for (const Token token : chat.replyStart)
        isGivenWhole |= text.add(token, given) || tokenizer.endsReply(token);

    state_->pin(prompt.systemTokens);
    state_->transcript.becomeChat(prompt, tokenizer, chat.replyStart.size());
    Reply& reply = state_->beginReply(options, std::move(text));
    reply.givenTokens = chat.replyStart.size();
    reply.isGivenWhole = isGivenWhole && !options.ignoreEnd;
    state_->progress.replyStart = {"assistant", std::move(given.text), std::move(given.thinking)};
    const std::size_t length = state_->transcript.tokens().size();
    reply.snapshotAt = length - std::clamp<std::size_t>(prompt.tokens.size() - prompt.generationStart, 1, length);
    for (const std::size_t start : prompt.messageStarts)
        reply.messageDistances.push_back(prompt.tokens.size() - start);
    reply.messageDistances.push_back(written.size());
    state_->noteWhatIsForgotten(reply);

    auto& notices = state_->progress.notices = prompt.notices;
    if (options.wrap && !state_->sinks && prompt.systemTokens > state_->cache.sinks())
        notices.push_back(
            fmt::format("The system prompt has {} tokens, and only its first {} are kept once the context "
                        "is full. Raise the context length to keep all of it.",
                        prompt.systemTokens, state_->cache.sinks()));
}

void Session::startCompletion(std::span<const Token> prompt, const ReplyOptions& options) {
    state_->check(prompt, options);
    state_->pin(0);
    state_->transcript.become({prompt.begin(), prompt.end()});
    std::optional<ReplyText> text;
    if (const auto& tokenizer = state_->engine.contents.tokenizer)
        text.emplace(*tokenizer, nullptr);
    state_->beginReply(options, std::move(text));
}

Step Session::step(const std::stop_token& stop) {
    // Held here for the step, so that an exception ends the reply too.
    std::optional<Reply> reply = std::exchange(state_->reply, std::nullopt);
    if (!reply)
        fail("No reply is under way.");
    Step step = state_->advance(*reply, stop);
    if (!step.stop)
        state_->reply = std::move(reply);
    else if (reply->text)
        reply->text->finish(step);
    return step;
}

void Session::setSampling(const Sampling& sampling) {
    checkSampling(sampling);
    if (std::optional<Reply>& reply = state_->reply)
        reply->options.sampling = sampling;
}

void Session::endThinking() {
    if (std::optional<Reply>& reply = state_->reply)
        reply->options.thinkingBudget = 0;
}

const ReplyProgress& Session::progress() const {
    return state_->progress;
}

std::string Session::spell(std::span<const Token> tokens) const {
    const Tokenizer& tokenizer = state_->engine.contents.requireTokenizer();
    std::string text;
    for (const Token token : tokens)
        text += tokenizer.isControl(token) ? tokenizer.spelling(token) : tokenizer.bytes(token);
    return text;
}

void Session::evaluate(std::span<const Token> tokens, Logits wanted, const LogitsSink& sink) {
    state_->checkVocabulary(tokens);
    state_->reply.reset();
    state_->transcript.dropUnread();
    state_->transcript.append(tokens);
    const std::size_t vocabulary = state_->engine.model.spec.vocabulary;
    const std::size_t mostRows = divideUp(mostLogitBytes, vocabulary * sizeof(float));
    while (const std::size_t unread = state_->transcript.unread().size()) {
        const std::size_t count =
            std::min({unread, state_->cache.options().batch, wanted == Logits::All ? mostRows : unread});
        const std::size_t rows = wanted == Logits::All ? count : wanted == Logits::Last && count == unread ? 1 : 0;
        const std::span<float> logits = state_->read(count, rows, {}).value_or(std::span<float>());
        for (std::size_t row = 0; row < rows && sink; ++row)
            sink(logits.subspan(row * vocabulary, vocabulary));
    }
}

void Session::clear() {
    state_->reply.reset();
    state_->transcript.clear();
}

int Session::usedTokens() const {
    return std::min(static_cast<int>(state_->cache.length()), capacity());
}

int Session::pinnedTokens() const {
    return std::min(static_cast<int>(state_->cache.sinks()), usedTokens());
}

int Session::capacity() const {
    return static_cast<int>(state_->cache.options().capacity);
}

} // namespace parlor
