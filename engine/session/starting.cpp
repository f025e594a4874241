#include "engine/base/fail.h"
#include "engine/drafting/sources.h"
#include "engine/session/session_state.h"
#include "engine/text/tools/toolbox.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace parlor {
namespace {

/// Before the generation prompt: the end of the turn, and the last words, which more typing may split otherwise.
constexpr std::size_t unsettledTokens = 8;
/// How far back a deletion may send a cache that cannot rewind, while a long message is read ahead.
constexpr std::size_t snapshotSpacing = 256;

void checkChatOptions(std::span<const Message> messages, const ChatOptions& chat) {
    if (chat.continuesLast && (messages.empty() || messages.back().role != "assistant"))
        fail("Only a reply can be continued, and the last message is not one.");
    if (chat.continuesLast && !chat.replyStart.empty())
        fail("A reply can go on from its text or from its tokens, and not from both.");
    if ((chat.continuesLast || !chat.replyStart.empty()) && !chat.jsonSchema.empty())
        fail("A reply with a schema must start from its beginning.");
}

/// Where reading ahead takes its snapshot: at the start of the message or, in a long one, at the latest of evenly
/// spaced places that lies well before the words being typed.
std::size_t snapshotWithin(Interval message) {
    constexpr std::size_t likelyToBeDeleted = snapshotSpacing / 4;
    const std::size_t settled = message.end - std::min(message.end, message.begin + likelyToBeDeleted);
    return message.begin + settled / snapshotSpacing * snapshotSpacing;
}

/// Takes a constraint over the tokens that a reply has already. Returns whether it allows them.
bool catchUp(Constraint& constraint, std::span<const Token> tokens, const Tokenizer& tokenizer) {
    for (const Token token : tokens) {
        if (tokenizer.endsReply(token) || !constraint.allows(token))
            return false;
        constraint.advance(token);
    }
    return true;
}

/// What the user has written in the last few messages.
std::string latestRequests(std::span<const Message> messages) {
    std::string text;
    for (const Message& message : messages.last(std::min<std::size_t>(messages.size(), 4)))
        if (message.role == "user")
            text.append(message.content).append("\n");
    return text;
}

} // namespace

void Session::State::checkVocabulary(std::span<const Token> tokens) const {
    for (const Token token : tokens)
        if (token < 0 || token >= engine.info.vocabulary)
            fail("The token {} is outside the model's vocabulary of {}.", token, engine.info.vocabulary);
}

void Session::State::check(std::span<const Token> prompt, const ReplyOptions& options) const {
    checkSampling(options.sampling);
    checkVocabulary(prompt);
    for (const auto& [token, bias] : options.biases) {
        checkVocabulary({&token, 1});
        if (!std::isfinite(bias))
            fail("The bias of the token {} is not a finite number.", token);
    }
    if (options.alternatives.value_or(0) < 0)
        fail("The number of alternatives cannot be negative.");
    if (prompt.empty())
        fail("The prompt is empty.");
    if (!options.wrap && prompt.size() > cache.options().capacity)
        throw ContextExceeded(fmt::format("The conversation has {} tokens, and the context holds {}. Raise the context "
                                          "length, or start a new chat.",
                                          prompt.size(), cache.options().capacity),
                              static_cast<int>(prompt.size()));
}

IllustratedPrompt Session::State::promptFor(std::span<const Message> messages, const ChatOptions& chat,
                                            std::vector<WantedTile>& tiles) const {
    const ModelFile::Contents& contents = engine.contents;
    const Tokenizer& tokenizer = contents.requireTokenizer();
    const ChatFormat format = chat.templateSource.empty()
                                  ? contents.requireChatFormat()
                                  : ChatFormat(contents.checkpoint, tokenizer, chat.templateSource);
    TemplateOptions options{.thinking = chat.thinking, .variables = chat.templateVariables, .tools = chat.tools};
    if (std::ranges::all_of(messages, [](const Message& message) { return message.pictures.empty(); }))
        return {format.prompt(messages, tokenizer, chat.now, options)};
    if (!engine.sight)
        throw CannotSee(engine.info.blindness);
    options.pictures = engine.sight->markUp(messages, tokenizer, tiles);
    IllustratedPrompt prompt{format.prompt(messages, tokenizer, chat.now, options)};
    prompt.placeholder = engine.sight->file().placeholder;
    prompt.pictures = engine.sight->findSpans(prompt.tokens, tiles);
    return prompt;
}

IllustratedPrompt Session::State::promptBeforeReply(std::span<const Message> messages, const ChatOptions& chat,
                                                    std::vector<WantedTile>& tiles) const {
    checkChatOptions(messages, chat);
    return promptFor(messages.first(messages.size() - (chat.continuesLast ? 1 : 0)), chat, tiles);
}

std::size_t Session::State::scoredTokens(std::span<const Token> prompt, const ReplyOptions& options) const {
    const std::vector<Odds>& odds = progress.promptOdds;
    if (odds.empty() || std::cmp_not_equal(odds.front().likeliest.size(), options.alternatives.value_or(0)))
        return 0;
    const std::size_t shared = std::ranges::mismatch(prompt, progress.prompt).in1 - prompt.begin();
    return std::min(odds.size(), std::max<std::size_t>(shared, 1) - 1);
}

void Session::State::constrain(ReplyTerms& terms, const ChatPrompt& prompt, const std::string& jsonSchema,
                               std::span<const Token> written) {
    const Tokenizer& tokenizer = engine.contents.requireTokenizer();
    if (auto grammar = replyGrammar(tokenizer, prompt, jsonSchema)) {
        std::optional<SortedVocabulary>& sorted = engine.sortedVocabulary;
        const SortedVocabulary& vocabulary = sorted ? *sorted : sorted.emplace(tokenizer);
        auto constraint = std::make_unique<Constraint>(tokenizer, vocabulary, std::move(*grammar));
        if (catchUp(*constraint, written, tokenizer)) {
            terms.constraint = std::move(constraint);
            return;
        }
    }
    // A reply that has begun otherwise than its grammar allows can still have its calls held.
    const Toolbox* toolbox = prompt.toolbox.get();
    if (toolbox != nullptr && !toolbox->isForbidden && (toolbox->isEnforced || toolbox->needsEnforcing()))
        terms.guard = std::make_unique<CallGuard>(tokenizer, prompt.toolbox, engine.sortedVocabulary);
}

std::size_t Session::State::sinksFor(std::size_t systemTokens) const {
    return cache.allowedSinks(sinks ? static_cast<std::size_t>(std::max(*sinks, 0))
                                    : std::max(systemTokens, Sequence::fewestSinks));
}

void Session::State::pin(std::size_t systemTokens) {
    cache.setSinks(sinksFor(systemTokens));
}

ReplyTerms Session::State::openChat(std::span<const Message> messages, const ReplyOptions& options,
                                    const ChatOptions& chat) {
    const Tokenizer& tokenizer = engine.contents.requireTokenizer();
    if (options.scoresPrompt)
        fail("Only a completion's prompt can be scored.");
    std::vector<WantedTile> tiles;
    IllustratedPrompt prompt = promptBeforeReply(messages, chat, tiles);
    ReplyTerms terms{.options = options, .givenTokens = chat.replyStart.size()};
    ReplyText& text = terms.text.emplace(tokenizer, &prompt);
    const std::vector<Token> written = chat.continuesLast ? text.resume(tokenizer, messages.back()) : chat.replyStart;
    checkVocabulary(written);
    constrain(terms, prompt, chat.jsonSchema, written);
    prompt.tokens.insert(prompt.tokens.end(), written.begin(), written.end());
    check(prompt.tokens, options);
    Step given;
    for (const Token token : chat.replyStart)
        terms.isGivenWhole |= (terms.add(token, given) || tokenizer.endsReply(token)) && !options.ignoreEnd;
    text.takeWholeCalls(given);
    for (const std::size_t start : prompt.messageStarts)
        terms.messageDistances.push_back(prompt.tokens.size() - start);
    terms.messageDistances.push_back(written.size());

    // Nothing can be refused from here on, so the cache may change.
    sequence.settle();
    pin(prompt.systemTokens);
    sequence.pictures.expect(std::move(tiles));
    transcript.becomeChat(prompt, tokenizer, chat.replyStart.size());
    const std::size_t length = transcript.tokens().size();
    terms.snapshotAt = length - std::clamp<std::size_t>(prompt.tokens.size() - prompt.generationStart, 1, length);

    resetProgress();
    lastingTokens = terms.snapshotAt;
    progress.replyStart = {"assistant", std::move(given.text), std::move(given.thinking), std::move(given.toolCalls)};
    progress.notices = prompt.notices;
    if (options.wrap && !sinks && prompt.systemTokens > cache.sinks())
        progress.notices.push_back(
            fmt::format("The system prompt has {} tokens, and only its first {} are kept once the context "
                        "is full. Raise the context length to keep all of it.",
                        prompt.systemTokens, cache.sinks()));
    return terms;
}

void Session::State::resetProgress() {
    progress = {};
    lastingTokens = 0;
    progress.prompt = transcript.tokens();
    progress.reusedTokens = static_cast<int>(cache.length());
    progress.pictureEffort = static_cast<int>(std::ceil(sequence.pictures.effortFrom(cache.length())));
}

std::vector<std::unique_ptr<DraftSource>> Session::State::makeDraftSources() const {
    std::vector<std::unique_ptr<DraftSource>> sources;
    sources.push_back(std::make_unique<RepetitionSource>());
    if (sequence.drafter)
        sources.push_back(std::make_unique<DrafterSource>(*sequence.drafter, engine.chosenDraftName));
    return sources;
}

void Session::State::begin(ReplyTerms terms) {
    cache.makeSnapshotsProvisional(terms.readUntil.has_value());
    sequence.isGuessing = terms.options.speculate;
    reply = std::make_unique<Reply>(Reply::Surroundings{engine, sequence, sampler, progress}, std::move(terms),
                                    makeDraftSources());
}

void Session::startChat(std::span<const Message> messages, const ReplyOptions& options, const ChatOptions& chat) {
    ReplyTerms terms = state_->openChat(messages, options, chat);
    if (!options.maxTokens && !options.ignoreEnd)
        terms.loops.emplace(state_->engine.contents.tokenizer, latestRequests(messages));
    state_->begin(std::move(terms));
}

void Session::startReadingAhead(std::span<const Message> messages, const ChatOptions& chat) {
    ReplyTerms terms = state_->openChat(messages, {}, chat);
    const std::size_t length = state_->transcript.tokens().size();
    const std::size_t message = length - std::min(length, terms.messageDistances.at(messages.size() - 1));
    // Typing changes no picture, so each is read to its end, and the snapshot comes after the last.
    const std::span pictures = state_->transcript.pictures();
    const std::size_t seen = pictures.empty() ? 0 : std::min(pictures.back().positions().end, terms.snapshotAt);
    const std::size_t until = std::max(seen, terms.snapshotAt - std::min(terms.snapshotAt, unsettledTokens));
    terms.readUntil = until;
    terms.snapshotAt = snapshotWithin({std::max(message, seen), until});
    state_->begin(std::move(terms));
}

PromptSize Session::measureChat(std::span<const Message> messages, const ChatOptions& chat) const {
    std::vector<WantedTile> tiles;
    const IllustratedPrompt prompt = state_->promptFor(messages, chat, tiles);
    state_->check(prompt.tokens, {});
    const Transcript::Plan plan = state_->transcript.planChat(prompt, state_->engine.contents.requireTokenizer(), 0,
                                                              state_->sinksFor(prompt.systemTokens));
    const double effort = state_->sequence.pictures.effortFrom(plan.tokens.size() - plan.unread, plan.pictures, tiles);
    return {static_cast<int>(plan.tokens.size()), static_cast<int>(plan.unread), static_cast<int>(prompt.tokens.size()),
            static_cast<int>(std::ceil(effort))};
}

void Session::startCompletion(std::span<const Token> prompt, const ReplyOptions& options) {
    state_->check(prompt, options);
    state_->sequence.settle();
    state_->pin(0);
    state_->sequence.pictures.expect({});
    state_->transcript.become({prompt.begin(), prompt.end()});
    std::vector<Odds> knownOdds;
    if (options.scoresPrompt) {
        Cache& cache = state_->cache;
        cache.rewind(cache.reachable(state_->scoredTokens(prompt, options)));
        knownOdds = std::move(state_->progress.promptOdds);
        knownOdds.resize(cache.length());
    }
    state_->resetProgress();
    state_->progress.promptOdds = std::move(knownOdds);
    state_->lastingTokens = prompt.size() - 1;
    // A text has no generation prompt, so a snapshot is worth its memory only where the caller expects a branch.
    ReplyTerms terms{.options = options, .snapshotAt = options.branchAt > 0 ? prompt.size() - 1 : 0};
    const auto& tokenizer = state_->engine.contents.tokenizer;
    if (tokenizer)
        terms.text.emplace(*tokenizer, nullptr);
    if (!options.maxTokens && !options.ignoreEnd)
        terms.loops.emplace(tokenizer, tokenizer ? spell(prompt) : "");
    state_->begin(std::move(terms));
}

} // namespace parlor
