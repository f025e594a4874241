#include "engine/base/fail.h"
#include "engine/drafting/assistant.h"
#include "engine/drafting/draft_model.h"
#include "engine/drafting/prediction_layer.h"
#include "engine/session/session_state.h"

#include <algorithm>

namespace parlor {
namespace {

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
    engine.tenants.push_back(this);
}

void Session::State::moveOut() {
    if (reply)
        reply->setDraftSources({});
    sequence.settle();
    sequence.drafter.reset();
    sequence.pictures.dropUnfinished();
    file.reset();
    transcript.loseCache();
    cache.moveTo({});
}

void Session::State::moveIn(const std::string& notice) {
    cache.moveTo(engine.model.makeStores(cache.options()));
    if (engine.draft)
        sequence.drafter = makeDrafter(*engine.draft, cache);
    if (!reply)
        return;
    reply->setDraftSources(makeDraftSources());
    progress.notices.push_back(notice);
    if (progress.replyTokens == 0) {
        progress.reusedTokens = progress.readTokens = 0;
        progress.promptOdds.clear();
    }
}

Session::Session(Engine& engine, const SessionOptions& options)
    : state_(std::make_unique<State>(*engine.state_, options)) {}

Session::~Session() = default;

std::vector<ToolCall> Session::pendingCalls() const {
    return state_->reply ? state_->reply->pendingCalls() : std::vector<ToolCall>();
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
    return ModelTokenizer(state_->engine.contents.requireTokenizer()).spell(tokens);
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
    const std::size_t batch = wantedRows > 1 ? std::min(cache.options().batch, engine.mostLogitRows())
                                             : sequence.batchFor(transcript.unread().size());
    while (const std::size_t unread = transcript.unread().size()) {
        wantedRows = std::min(wantedRows, unread);
        try {
            readBatch(wantedRows, batch, sink);
        } catch (const DeviceLost& lost) {
            if (engine.isGpuRequired || !engine.gpu)
                throw;
            engine.leaveGpu(lost);
        }
    }
    engine.model.finish();
}

void Session::State::readBatch(std::size_t wantedRows, std::size_t batch, const LogitsSink& sink) {
    const std::size_t vocabulary = engine.contents.spec.vocabulary;
    const std::size_t unread = transcript.unread().size();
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

void Session::clear() {
    state_->reply.reset();
    state_->sequence.settle();
    state_->transcript.clear();
    state_->sequence.pictures.expect({});
    if (state_->sequence.drafter)
        state_->sequence.drafter->hear({}, {});
}

std::uint64_t Session::heldBytes() const {
    const Cache& cache = state_->cache;
    CacheOptions touched = cache.options();
    touched.capacity = std::clamp<std::size_t>(cache.deepest(), 1, touched.capacity);
    touched.batch = 1;
    touched.longestWhole = 0;
    const auto& draft = state_->engine.draft;
    return cacheBytes(state_->engine.contents.caches.layers, touched) + cache.snapshotBytes() +
           (draft ? cacheBytes(draft->spec().cacheShapes(), Drafter::cacheBeside(touched)) : 0) +
           state_->sequence.logitBytes();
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
