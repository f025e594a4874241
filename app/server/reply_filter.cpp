#include "app/server/reply_filter.h"

#include "engine/text/markers.h"

#include <algorithm>

namespace parlor::server {

ReplyFilter::ReplyFilter(const Session& session, std::vector<std::string> stops, std::vector<std::string> endTokens)
    : session_(session), stops_(std::move(stops)), endTokens_(std::move(endTokens)) {
    std::erase(stops_, "");
    std::erase(endTokens_, "");
}

Piece ReplyFilter::push(const Step& step) {
    Piece piece{step.thinking, {}, {}, step.toolCalls};
    replyTokens_ += step.token ? 1 : 0;
    if (!step.thinking.empty())
        thinkingTokens_ = replyTokens_;
    const std::string spelling = step.token ? session_.spell({&*step.token, 1}) : "";
    const bool isEndToken = std::ranges::count(endTokens_, spelling) > 0;
    if (!isEndToken) {
        holdOdds(step);
        held_ += step.text;
    }

    std::size_t stopAt = std::string::npos;
    for (const std::string& stop : stops_)
        stopAt = std::min(stopAt, held_.find(stop));
    const bool isStopToken = step.text.empty() && step.thinking.empty() && looksLikeMarker(spelling) &&
                             std::ranges::count(stops_, spelling) > 0;
    const bool isStopped = isEndToken || isStopToken || stopAt != std::string::npos;
    if (!isStopped && !step.stop) {
        release(possibleStopStart(), piece);
        return piece;
    }

    release(std::min(stopAt, held_.size()), piece);
    const ReplyProgress& progress = session_.progress();
    ending_ = {.isCut = !isStopped && step.stop != StopReason::End,
               .isLoop = !isStopped && step.stop == StopReason::Loop,
               .promptTokens = static_cast<int>(progress.prompt.size()),
               .cachedTokens = progress.reusedTokens,
               .replyTokens = replyTokens_,
               .thinkingTokens = thinkingTokens_};
    return piece;
}

void ReplyFilter::holdOdds(const Step& step) {
    const auto spelt = [&](const Odds::Entry& entry) {
        return SpeltOdds{session_.spell({&entry.token, 1}), entry.logProbability};
    };
    if (step.token && step.odds) {
        silentTokens_.push_back({spelt(step.odds->chosen), {}});
        std::ranges::transform(step.odds->likeliest, std::back_inserter(silentTokens_.back().likeliest), spelt);
    }
    if (step.text.empty() && step.thinking.empty() && step.toolCalls.empty())
        return;

    // The text is that of the latest tokens. Any before those were markers, or white space that was dropped.
    std::size_t unexplained = step.text.size();
    const std::size_t place = heldTokens_.size();
    for (auto token = silentTokens_.rbegin(); token != silentTokens_.rend() && unexplained > 0; ++token) {
        unexplained -= std::min(unexplained, token->chosen.bytes.size());
        heldTokens_.insert(heldTokens_.begin() + static_cast<std::ptrdiff_t>(place),
                           {released_ + held_.size() + unexplained, std::move(*token)});
    }
    silentTokens_.clear();
}

std::size_t ReplyFilter::possibleStopStart() const {
    for (std::size_t at = 0; at < held_.size(); ++at)
        for (const std::string& stop : stops_)
            if (stop.starts_with(std::string_view(held_).substr(at)))
                return at;
    return held_.size();
}

void ReplyFilter::release(std::size_t size, Piece& piece) {
    piece.text = held_.substr(0, size);
    held_.erase(0, size);
    released_ += size;
    for (; !heldTokens_.empty() && heldTokens_.front().start < released_; heldTokens_.pop_front())
        piece.tokens.push_back(std::move(heldTokens_.front().token));
}

} // namespace parlor::server
