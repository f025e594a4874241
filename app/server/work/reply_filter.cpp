#include "app/server/work/reply_filter.h"

#include "engine/text/markers.h"

#include <algorithm>

namespace parlor::server {
namespace {

Ending::Reason reasonFor(StopReason stop) {
    using enum Ending::Reason;
    return stop == StopReason::End           ? End
           : stop == StopReason::Loop        ? Loop
           : stop == StopReason::ContextFull ? ContextFull
                                             : Limit;
}

} // namespace

ReplyFilter::ReplyFilter(const Session& session, const Request& request, std::size_t choice)
    : session_(session), request_(request), choice_(choice), stops_(request.stops),
      endTokens_(request.suffix ? infillEnds() : std::vector<std::string>()), calls_(request.messages) {
    std::erase(stops_, "");
    std::erase(endTokens_, "");
}

Reply ReplyFilter::push(const Step& step) {
    Reply news;
    if (!firstToken_ && (step.token || step.stop)) {
        firstToken_ = Clock::now();
        if (request_.echoes)
            news.pieces.push_back(echo());
    }
    if (!step.thinking.empty()) {
        thinkingTokens_ = session_.progress().replyTokens;
        if (request_.showsThinking)
            news.pieces.push_back({Piece::Kind::Thinking, step.thinking});
    }
    const bool followsCalls = request_.streamsCalls && !request_.chat.tools.definitions.empty();
    const bool hadBrokenCall = calls_.hasBrokenCall();
    std::vector<Piece> calls =
        calls_.push(step.toolCalls, followsCalls ? session_.pendingCalls() : std::vector<ToolCall>());

    const std::string spelling = step.token ? session_.spell({&*step.token, 1}) : "";
    std::string text =
        request_.spellsControlTokens && step.text.empty() && looksLikeMarker(spelling) ? spelling : step.text;
    // A call that is cut short comes back as text, which its client has had as arguments.
    if (step.stop && calls_.hasBrokenCall() && !hadBrokenCall)
        text.clear();
    if (std::ranges::count(endTokens_, spelling) == 0)
        hold(step, text);

    std::optional<Stop> stop = findStop(step, spelling, !text.empty());
    // The rest of a call comes before the text that follows it, and text that is held before a new call.
    if (!calls.empty() && calls.front().kind == Piece::Kind::Arguments) {
        news.pieces.push_back(std::move(calls.front()));
        calls.erase(calls.begin());
    }
    release(stop ? stop->at : calls.empty() ? possibleStopStart() : held_.size(), news);
    std::ranges::move(calls, std::back_inserter(news.pieces));
    if (!stop)
        return news;

    // Harnesses that score a prompt drop the last of its odds, as those of the one token that they asked for.
    if (request_.echoes && !silentTokens_.empty())
        news.pieces.push_back({.kind = Piece::Kind::Text, .tokens = std::move(silentTokens_)});
    // No client may take an unfinished call for one to run.
    if (calls_.hasBrokenCall() && !stop->ending.isCut())
        stop->ending = {Ending::Reason::Limit};
    stop->ending.usage = usage();
    news.ending = std::move(stop->ending);
    return news;
}

Usage ReplyFilter::usage() const {
    const ReplyProgress& progress = session_.progress();
    const auto secondsFor = [](int tokens, double speed) { return speed > 0 ? tokens / speed : 0; };
    return {.promptTokens = static_cast<int>(progress.prompt.size()),
            .cachedTokens = progress.reusedTokens,
            .replyTokens = progress.replyTokens,
            .thinkingTokens = thinkingTokens_,
            .draftedTokens = progress.draftedTokens,
            .acceptedTokens = progress.acceptedTokens,
            .readingSeconds = secondsFor(progress.readTokens, progress.prefillTokensPerSecond),
            .writingSeconds = secondsFor(progress.replyTokens, progress.decodeTokensPerSecond)};
}

AnswerToken ReplyFilter::spelt(const Odds& odds) const {
    const auto spell = [&](const Odds::Entry& entry) {
        return SpeltOdds{session_.spell({&entry.token, 1}), entry.logProbability};
    };
    AnswerToken token{spell(odds.chosen)};
    std::ranges::transform(odds.likeliest, std::back_inserter(token.likeliest), spell);
    return token;
}

Piece ReplyFilter::echo() const {
    const Prompt& prompt = request_.promptOf(choice_);
    const ReplyProgress& progress = session_.progress();
    Piece piece{Piece::Kind::Echo, prompt.tokens.empty() ? prompt.text : session_.spell(prompt.tokens)};
    if (request_.reply.scoresPrompt) {
        piece.tokens.push_back({{session_.spell(std::span(progress.prompt).first(1))}});
        for (const Odds& odds : progress.promptOdds)
            piece.tokens.push_back(spelt(odds));
    }
    return piece;
}

void ReplyFilter::hold(const Step& step, const std::string& text) {
    if (step.token && step.odds)
        silentTokens_.push_back(spelt(*step.odds));
    if (!text.empty() || !step.thinking.empty() || !step.toolCalls.empty()) {
        // The text is that of the latest tokens. Any before those were markers, or white space that was dropped.
        std::size_t unexplained = text.size();
        const auto place = static_cast<std::ptrdiff_t>(heldTokens_.size());
        for (auto token = silentTokens_.rbegin(); token != silentTokens_.rend() && unexplained > 0; ++token) {
            unexplained -= std::min(unexplained, token->chosen.bytes.size());
            heldTokens_.insert(heldTokens_.begin() + place,
                               {released_ + held_.size() + unexplained, std::move(*token)});
        }
        silentTokens_.clear();
    }
    if (!step.token && step.odds)
        silentTokens_.push_back(spelt(*step.odds));
    held_ += text;
}

std::optional<ReplyFilter::Stop> ReplyFilter::findStop(const Step& step, const std::string& spelling,
                                                       bool hasText) const {
    using enum Ending::Reason;
    std::optional<Stop> first;
    const auto consider = [&](std::size_t at, const Ending& ending) {
        if (at != std::string::npos && (!first || at < first->at))
            first = {at, ending};
    };
    for (const std::string& stop : stops_)
        consider(held_.find(stop), {StopString, stop});
    if (const std::size_t line = shallowLine();
        line != std::string::npos && held_.find_first_not_of(" \t", line + 1) != std::string::npos)
        consider(line + 1, {End});
    if (request_.timeToWrite && firstToken_ && Clock::now() > *firstToken_ + *request_.timeToWrite)
        if (const std::size_t line = held_.rfind('\n'); line != std::string::npos)
            consider(line + 1, {Limit});
    if (!hasText && step.thinking.empty() && looksLikeMarker(spelling) && std::ranges::count(stops_, spelling) > 0)
        consider(held_.size(), {StopString, spelling});
    if (std::ranges::count(endTokens_, spelling) > 0)
        consider(held_.size(), {End});
    if (step.stop)
        consider(held_.size(), {reasonFor(*step.stop)});
    return first;
}

std::size_t ReplyFilter::shallowLine() const {
    if (request_.leastIndent == 0)
        return std::string::npos;
    for (std::size_t at = held_.find('\n'); at != std::string::npos; at = held_.find('\n', at + 1)) {
        const std::size_t text = std::min(held_.find_first_not_of(" \t", at + 1), held_.size());
        const bool isBlank = text < held_.size() && (held_[text] == '\n' || held_[text] == '\r');
        if (!isBlank && text - at - 1 < request_.leastIndent)
            return at;
    }
    return std::string::npos;
}

std::size_t ReplyFilter::possibleStopStart() const {
    const std::size_t end = std::min(shallowLine(), held_.size());
    for (std::size_t at = 0; at < end; ++at)
        for (const std::string& stop : stops_)
            if (stop.starts_with(std::string_view(held_).substr(at)))
                return at;
    return end;
}

void ReplyFilter::release(std::size_t size, Reply& news) {
    Piece piece{Piece::Kind::Text, held_.substr(0, size)};
    held_.erase(0, size);
    released_ += size;
    for (; !heldTokens_.empty() && heldTokens_.front().start < released_; heldTokens_.pop_front())
        piece.tokens.push_back(std::move(heldTokens_.front().token));
    if (!piece.text.empty() || !piece.tokens.empty())
        news.pieces.push_back(std::move(piece));
}

} // namespace parlor::server
