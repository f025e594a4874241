#include "engine/base/fail.h"
#include "engine/drafting/assistant.h"
#include "engine/drafting/draft_model.h"
#include "engine/drafting/prediction_layer.h"
#include "engine/session/session_state.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr std::size_t mostLogitBytes = 64'000'000;

std::unique_ptr<Drafter> makeDrafter(Pipeline& network, Cache& main) {
    if (network.spec().readsMainCaches())
        return std::make_unique<Assistant>(network, main);
    if (network.spec().follows)
        return std::make_unique<PredictionLayer>(network, main.options());
    return std::make_unique<DraftModel>(network, main.options());
}

/// Of the last tokens. Earlier ones may be read again.
std::size_t rowsWanted(Session::Logits wanted, std::size_t tokens) {
    return wanted == Session::Logits::All ? tokens
                                          : std::min<std::size_t>(tokens, wanted == Session::Logits::Last ? 1 : 0);
}

} // namespace

Session::State::State(Engine::State& owner, const SessionOptions& options)
    : engine(owner), sequence(engine.model, engine.affordableCache(options), engine.sight ? &*engine.sight : nullptr),
      sinks(options.sinks) {
    pin(0);
    if (engine.draft)
        sequence.drafter = makeDrafter(*engine.draft, cache);
}

Session::Session(Engine& engine, const SessionOptions& options)
    : state_(std::make_unique<State>(*engine.state_, options)) {}

Session::~Session() = default;

Step Session::step(const std::stop_token& stop) {
    // It is held here for the step, so that an exception ends the reply too.
    std::unique_ptr<Reply> reply = std::move(state_->reply);
    if (!reply)
        fail("No reply is under way.");
    const std::optional<Segment> segment = reply->plan(stop);
    const bool hasRun = !segment || state_->engine.run({&*segment, 1}, stop);
    Step result = reply->accept(hasRun);
    if (!result.stop)
        state_->reply = std::move(reply);
    return result;
}

void Session::setSampling(const Sampling& sampling) {
    checkSampling(sampling);
    if (state_->reply)
        state_->reply->options().sampling = sampling;
}

void Session::endThinking() {
    if (state_->reply)
        state_->reply->options().thinkingBudget = 0;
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
    state_->sequence.settle();
    state_->sequence.isGuessing = false;
    state_->transcript.dropUnread();
    state_->transcript.append(tokens);
    state_->transcript.rereadIfNeeded();
    state_->readAll(rowsWanted(wanted, tokens.size()), sink);
}

void Session::evaluateChat(std::span<const Message> messages, const ChatOptions& chat, Logits wanted,
                           const LogitsSink& sink) {
    std::vector<WantedTile> tiles;
    IllustratedPrompt prompt = state_->promptFor(messages, chat, tiles);
    state_->checkVocabulary(prompt.tokens);
    clear();
    state_->sequence.isGuessing = false;
    state_->sequence.pictures.expect(std::move(tiles));
    state_->transcript.become(std::move(prompt.tokens), std::move(prompt.pictures));
    state_->resetProgress();
    state_->readAll(rowsWanted(wanted, state_->transcript.tokens().size()), sink);
}

void Session::State::readAll(std::size_t wantedRows, const LogitsSink& sink) {
    const std::size_t vocabulary = engine.contents.spec.vocabulary;
    const std::size_t mostRows = divideUp(mostLogitBytes, vocabulary * sizeof(float));
    const std::size_t batch =
        wantedRows > 1 ? std::min(cache.options().batch, mostRows) : sequence.batchFor(transcript.unread().size());
    while (const std::size_t unread = transcript.unread().size()) {
        const std::size_t count = sequence.wholeBatch(std::min(unread, batch));
        while (!sequence.pictures.isReadyFor({cache.length(), cache.length() + count})) {
            engine.cpu.setThreads(engine.readingThreads);
            sequence.pictures.encodeSome({});
        }
        const std::size_t rows = std::min(count, wantedRows - std::min(wantedRows, unread - count));
        const Segment segment = sequence.planReading(count, rows);
        engine.run({&segment, 1});
        const std::span<float> logits = sequence.accept(segment);
        if (sink)
            checkLogits(logits);
        for (std::size_t row = 0; row < rows && sink; ++row)
            sink(logits.subspan(row * vocabulary, vocabulary));
    }
    engine.model.finish();
}

void Session::clear() {
    state_->reply.reset();
    state_->sequence.settle();
    state_->transcript.clear();
    state_->sequence.pictures.expect({});
    if (state_->sequence.drafter)
        state_->sequence.drafter->hear({}, {});
}

int Session::usedTokens() const {
    return std::min(static_cast<int>(state_->sequence.length()), capacity());
}

int Session::pinnedTokens() const {
    return std::min(static_cast<int>(state_->cache.sinks()), usedTokens());
}

int Session::capacity() const {
    return static_cast<int>(state_->cache.options().capacity);
}

} // namespace parlor
