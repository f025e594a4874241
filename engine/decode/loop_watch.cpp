#include "engine/decode/loop_watch.h"

#include <algorithm>
#include <span>

namespace parlor {
namespace {

/// A question comes after its documents, whose words and numbers ask for nothing.
constexpr std::size_t requestBytes = 1000;
/// In tokens. A large number in the request may count something else.
constexpr std::size_t longestWanted = 8192;

std::string inLowerCase(std::string_view text) {
    std::string lower(text);
    for (char& byte : lower)
        if (byte >= 'A' && byte <= 'Z')
            byte = static_cast<char>(byte - 'A' + 'a');
    return lower;
}

/// All that is not ASCII counts as a letter.
std::string lettersOf(std::string_view text) {
    std::string letters = inLowerCase(text);
    std::erase_if(letters, [](unsigned char byte) { return byte < 0x80 && (byte < 'a' || byte > 'z'); });
    return letters;
}

bool isDigitAt(std::string_view text, std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

/// A comma or a point may part its thousands. A year is no count.
std::size_t largestNumberIn(std::string_view text) {
    constexpr std::size_t largestCount = 100'000;
    std::size_t largest = 0;
    std::size_t number = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        const bool partsThousands = isDigitAt(text, at + 1) && isDigitAt(text, at + 2) && isDigitAt(text, at + 3) &&
                                    !isDigitAt(text, at + 4) && (text[at] == ',' || text[at] == '.');
        if (isDigitAt(text, at)) {
            number = std::min(10 * number + static_cast<std::size_t>(text[at] - '0'), largestCount + 1);
        } else if (!partsThousands) {
            const bool isYear = number > 1800 && number < 2100 && number % 100 != 0;
            largest = number <= largestCount && !isYear ? std::max(largest, number) : largest;
            number = 0;
        }
    }
    return largest;
}

} // namespace

LoopWatch::LoopWatch(std::optional<Tokenizer> tokenizer, std::string_view request)
    : tokenizer_(std::move(tokenizer)),
      request_(inLowerCase(request.substr(request.size() - std::min(request.size(), requestBytes)))),
      wantedRepeats_(largestNumberIn(request_)), matches_(longestPassage + 1) {}

bool LoopWatch::push(Token token) {
    const std::size_t farthest = std::min(tokens_.size(), longestPassage);
    for (std::size_t distance = 1; distance <= farthest; ++distance)
        matches_[distance] = tokens_[tokens_.size() - distance] == token ? matches_[distance] + 1 : 0;
    tokens_.push_back(token);
    // The shortest passage decides, since two of it in a row repeat as well.
    for (std::size_t passage = 1; passage <= farthest; ++passage)
        if (const std::size_t length = passage + matches_[passage];
            length >= std::max(shortestLoop, fewestRepeats * passage))
            return !mayBeWanted(passage, length);
    return false;
}

bool LoopWatch::mayBeWanted(std::size_t passage, std::size_t length) const {
    // Models count poorly.
    const std::size_t repeats = wantedRepeats_ + wantedRepeats_ / 4;
    if (!tokenizer_ || length >= std::clamp(repeats * passage, 2 * shortestLoop, longestWanted))
        return false;
    std::size_t all = 0;
    std::size_t quoted = 0;
    for (const Token token : std::span(tokens_).last(passage)) {
        const std::string letters = lettersOf(tokenizer_->bytes(token));
        all += letters.size();
        quoted += request_.find(letters) != std::string::npos ? letters.size() : 0;
    }
    return 4 * quoted >= 3 * all;
}

} // namespace parlor
