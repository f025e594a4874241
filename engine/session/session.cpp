#include "engine/session/session_state.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr std::size_t mostLogitBytes = 64'000'000;

} // namespace

Session::State::State(Engine::State& owner, const SessionOptions& options)
    : engine(owner), sequence(engine.model, engine.affordableCache(options.context, options.batch, options.cache)),
      sinks(options.sinks) {
    pin(0);
    if (engine.draft)
        draftModel.emplace(*engine.draft, engine.workspace, cache.options());
}

Session::Session(Engine& engine, const SessionOptions& options)
    : state_(std::make_unique<State>(*engine.state_, options)) {}

Session::~Session() = default;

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
    state_->reader.settle();
    state_->transcript.dropUnread();
    state_->transcript.append(tokens);
    state_->transcript.rereadIfNeeded();
    const std::size_t vocabulary = state_->engine.model.spec.vocabulary;
    const std::size_t mostRows = divideUp(mostLogitBytes, vocabulary * sizeof(float));
    const std::size_t batch = wanted == Logits::All ? std::min(state_->cache.options().batch, mostRows)
                                                    : state_->reader.batchFor(tokens.size());
    // Those of the last tokens. Earlier ones may be read again.
    const std::size_t wantedRows =
        wanted == Logits::All ? tokens.size() : std::min<std::size_t>(tokens.size(), wanted == Logits::Last ? 1 : 0);
    while (const std::size_t unread = state_->transcript.unread().size()) {
        const std::size_t count = std::min(unread, batch);
        const std::size_t rows = std::min(count, wantedRows - std::min(wantedRows, unread - count));
        const std::span<float> logits = state_->reader.read(count, rows, {}).value_or(std::span<float>());
        if (sink)
            checkLogits(logits);
        for (std::size_t row = 0; row < rows && sink; ++row)
            sink(logits.subspan(row * vocabulary, vocabulary));
    }
    state_->reader.finish();
}

void Session::clear() {
    state_->reply.reset();
    state_->reader.settle();
    state_->transcript.clear();
}

int Session::usedTokens() const {
    return std::min(static_cast<int>(state_->reader.length()), capacity());
}

int Session::pinnedTokens() const {
    return std::min(static_cast<int>(state_->cache.sinks()), usedTokens());
}

int Session::capacity() const {
    return static_cast<int>(state_->cache.options().capacity);
}

} // namespace parlor
