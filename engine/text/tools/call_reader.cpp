#include "engine/text/tools/call_reader.h"

#include "engine/text/tools/call_parser.h"
#include "engine/text/tools/toolbox.h"

namespace parlor {
namespace {

constexpr auto npos = std::string::npos;
constexpr std::string_view whiteSpace = " \t\r\n";

} // namespace

CallReader::CallReader(Tokenizer tokenizer, std::shared_ptr<const Toolbox> toolbox)
    : tokenizer_(std::move(tokenizer)), toolbox_(std::move(toolbox)) {
    const ToolSyntax& syntax = toolbox_->syntax;
    open_ = withTokensMarked(syntax.open.empty() ? "{" : syntax.open, tokenizer_);
    close_ = withTokensMarked(syntax.close, tokenizer_);
    if (!syntax.isChannel)
        for (const std::string_view piece :
             {syntax.open, syntax.close, syntax.beforeName, syntax.afterName, syntax.afterArguments, syntax.beforeKey,
              syntax.afterKey, syntax.afterValue, syntax.quote})
            tags_ += withTokensMarked(piece, tokenizer_);
}

void CallReader::push(Token token, ReplyDelta& delta) {
    held_ += std::exchange(delta.answer, {});
    const std::string_view spelling = tokenizer_.spelling(token);
    if (!delta.recipient.empty()) {
        held_ += open_ + delta.recipient + withTokensMarked(toolbox_->syntax.afterName, tokenizer_);
    } else if (const std::string tag = tokenStart + std::string(spelling) + tokenEnd; tags_.find(tag) != npos) {
        if (tokenizer_.isMarker(token) && held_.ends_with(spelling))
            held_.resize(held_.size() - spelling.size());
        held_ += tag;
    }
    scan(delta, End::NotYet);
}

void CallReader::finish(ReplyDelta& delta, bool isWhole) {
    held_ += std::exchange(delta.answer, {});
    scan(delta, isWhole ? End::Whole : End::Cut);
    if (!followsCall_ || held_.find_first_not_of(whiteSpace) != npos)
        delta.answer += withoutMarks(held_);
    held_.clear();
}

std::size_t CallReader::blockStart() const {
    if (toolbox_->syntax.open.empty()) {
        const std::size_t first = std::min(held_.find_first_not_of(whiteSpace), held_.size());
        return !hasText_ && held_[first] == '{' ? first : held_.size();
    }
    for (std::size_t at = held_.find(open_.front()); at != npos; at = held_.find(open_.front(), at + 1))
        if (open_.starts_with(std::string_view(held_).substr(at, open_.size())))
            return at;
    return held_.size();
}

void CallReader::scan(ReplyDelta& delta, End end) {
    while (true) {
        // White space waits too, as that around a call is dropped.
        std::size_t start = blockStart();
        const std::size_t text = std::string_view(held_).substr(0, start).find_last_not_of(whiteSpace) + 1;
        if (text > 0) {
            delta.answer += withoutMarks(std::string_view(held_).substr(0, text));
            held_.erase(0, text);
            start -= text;
            hasText_ = true;
            followsCall_ = false;
        }
        const bool isClosed = !close_.empty() && held_.find(close_, std::max(start, searched_)) != npos;
        searched_ = held_.size() - std::min(held_.size(), close_.size() - 1);
        if (start == held_.size() || (!isClosed && end == End::NotYet))
            return;
        auto block = parseBlock(std::string_view(held_).substr(start), *toolbox_, tokenizer_, end == End::Whole);
        if (!block)
            return;
        delta.calls.insert(delta.calls.end(), block->calls.begin(), block->calls.end());
        held_.erase(0, start + block->size);
        searched_ = 0;
        followsCall_ = true;
    }
}

} // namespace parlor
