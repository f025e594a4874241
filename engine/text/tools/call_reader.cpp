#include "engine/text/tools/call_reader.h"

#include "engine/text/tokenizers/unicode.h"
#include "engine/text/tools/call_parser.h"
#include "engine/text/tools/toolbox.h"

#include <algorithm>
#include <utility>

namespace parlor {
namespace {

constexpr std::size_t longestGap = 16;
constexpr std::size_t longestTag = 32;
constexpr std::size_t longestCallStart = 256;

/// Whether a text starts with an opener, or is the start of one. A little white space may come after any byte.
bool mayStartWith(std::string_view text, std::string_view opener) {
    for (const char byte : opener) {
        if (text.empty())
            return true;
        if (text.front() != byte)
            return false;
        text.remove_prefix(1);
        text.remove_prefix(
            std::min({text.substr(0, longestGap).find_first_not_of(whiteSpace), longestGap, text.size()}));
    }
    return !opener.empty();
}

} // namespace

CallReader::CallReader(Tokenizer tokenizer, std::shared_ptr<const Toolbox> toolbox)
    : tokenizer_(std::move(tokenizer)), toolbox_(std::move(toolbox)), callStarts_(toolbox_->callStarts(tokenizer_)) {
    const ToolSyntax& syntax = toolbox_->syntax;
    const auto marked = [&](std::string_view piece) { return withoutWhiteSpace(withTokensMarked(piece, tokenizer_)); };
    openers_.push_back(marked(syntax.open));
    const bool mayLackOpen = toolbox_->mayLackOpen(tokenizer_);
    if (mayLackOpen) {
        openers_.push_back(marked(syntax.otherOpen));
        const std::string start = marked(syntax.listOpen) + marked(syntax.beforeName);
        for (const Toolbox::Tool& tool : toolbox_->callable)
            openers_.emplace_back(start).append(tool.name).push_back(syntax.afterName.front());
    }
    // An object's members may come in any order.
    mayStartWithJson_ = syntax.open.empty() || (mayLackOpen && syntax.isObject());
    close_ = withTokensMarked(syntax.close, tokenizer_);
    if (!syntax.isChannel)
        for (const std::string_view piece :
             {syntax.open, syntax.otherOpen, syntax.close, syntax.beforeName, syntax.beforeId, syntax.afterName,
              syntax.afterArguments, syntax.beforeKey, syntax.afterKey, syntax.afterValue, syntax.quote})
            tags_ += withTokensMarked(piece, tokenizer_);
}

void CallReader::push(Token token, ReplyDelta& delta) {
    const ToolSyntax& syntax = toolbox_->syntax;
    held_ += std::exchange(delta.answer, {});
    isInThinking_ |= delta.interruptsThinking;
    const std::string_view spelling = tokenizer_.spelling(token);
    if (!delta.recipient.empty()) {
        held_ += withTokensMarked(syntax.open, tokenizer_).append(syntax.beforeName) + delta.recipient +
                 withTokensMarked(syntax.afterName, tokenizer_);
    } else if (const std::string tag = markedToken(token, tokenizer_); tags_.find(tag) != std::string_view::npos) {
        if (tokenizer_.isMarker(token) && held_.ends_with(spelling))
            held_.resize(held_.size() - spelling.size());
        held_ += tag;
    }
    const bool closesThinking = delta.closesThinking && isInThinking_;
    scan(delta, closesThinking && syntax.endsThinking ? End::Whole : End::NotYet);
    if (closesThinking && isInThinking_) {
        releaseTentative(delta);
        release(held_.find_last_not_of(whiteSpace) + 1, delta);
        drop(held_.size());
        isInThinking_ = false;
    }
}

void CallReader::finish(ReplyDelta& delta, bool isWhole) {
    held_ += std::exchange(delta.answer, {});
    scan(delta, isWhole ? End::Whole : End::Cut);
    const std::size_t text = held_.find_last_not_of(whiteSpace) + 1;
    release(isInThinking_ || (followsCall_ && text == 0) ? text : held_.size(), delta);
    drop(held_.size());
    if (isWhole)
        delta.calls.insert(delta.calls.end(), tentativeCalls_.begin(), tentativeCalls_.end());
    else
        releaseTentative(delta);
}

void CallReader::takeWholeCalls(ReplyDelta& delta) {
    const bool mayBeWhole = close_.empty() && (held_.ends_with('}') || held_.ends_with(']'));
    while (auto block = parseBlock(held_, *toolbox_, tokenizer_, mayBeWhole))
        take(std::move(*block), 0, delta);
}

OpenCall CallReader::openCall() const {
    const ToolSyntax& syntax = toolbox_->syntax;
    const std::string_view held = held_;
    const std::size_t first = held.find_first_not_of(whiteSpace);
    if (first == std::string_view::npos)
        return {};
    std::size_t start = first;
    std::string opener;
    for (const std::string_view tag : {syntax.otherOpen, syntax.open}) {
        std::string marked = withTokensMarked(tag, tokenizer_);
        if (const std::size_t at = held.rfind(marked); !tag.empty() && at != std::string_view::npos && at >= start) {
            start = at;
            opener = std::move(marked);
        }
    }
    const std::string_view block = held.substr(start);
    const std::string_view head = block.substr(0, longestCallStart);
    const bool isPaused = followsPause(start);
    bool isCall = syntax.isChannel || namesTool(head, isPaused);
    // A tag may be mere talk of one. The likelier that is, the more of a call must follow it.
    if (!isCall && !opener.empty() && (isInThinking_ || !code_.isInCodeAfter(held.substr(0, start)))) {
        const std::string tag = withoutMarks(opener);
        const bool isInvisible = tokenizer_.isControl(tokenizer_.findStructural(tag).value_or(-1));
        const bool isWholeTag = tag.ends_with('>') || tag.ends_with(']');
        const std::string rest = withoutWhiteSpace(std::string(head.substr(opener.size())));
        isCall = (!isInThinking_ && isWholeTag && (isPaused || isInvisible)) ||
                 std::ranges::any_of(callStarts_, [&](const std::string& next) { return rest.starts_with(next); });
    }
    return isCall ? OpenCall{std::string(block), isInThinking_} : OpenCall();
}

std::vector<ToolCall> CallReader::pendingCalls() {
    const std::size_t start = held_.find_first_not_of(whiteSpace);
    if (start == std::string::npos || toolbox_->isForbidden)
        return {};
    if (isInThinking_ ? !toolbox_->syntax.endsThinking : code_.isInCodeAfter(std::string_view(held_).substr(0, start)))
        return {};
    // In the thinking, a later block has yet to be told from talk of one.
    if (!preview_)
        preview_.emplace(*toolbox_, !isInThinking_);
    return preview_->read(held_, tokenizer_);
}

bool CallReader::followsPause(std::size_t start) const {
    if (start == held_.find_first_not_of(whiteSpace) && (followsCall_ || said_.empty()))
        return true;
    const char last = start > 0 ? held_[start - 1] : said_.back();
    return last == tokenEnd || std::string_view("\n.:!?").find(last) != std::string_view::npos;
}

bool CallReader::namesTool(std::string_view block, bool isPaused) const {
    const ToolSyntax& syntax = toolbox_->syntax;
    if (syntax.beforeName.empty())
        return false;
    const std::string text = withoutWhiteSpace(withoutMarks(block));
    const auto has = [&](std::string_view before, const std::string& name, std::string_view after) {
        return text.find(withoutWhiteSpace(std::string(before).append(name).append(after))) != std::string::npos;
    };
    const std::string afterName = std::string(syntax.afterName).append(isPaused ? "" : syntax.beforeKey);
    return std::ranges::any_of(toolbox_->callable, [&](const Toolbox::Tool& tool) {
        return syntax.isObject() ? has(R"("name":")", tool.name, R"(","arguments")") ||
                                       has(R"("name":")", tool.name, R"(","parameters")")
                                 : has(syntax.beforeName, tool.name, afterName);
    });
}

bool CallReader::mayBeCallingInThinking() const {
    return isInThinking_ && (followsCall_ || held_.find_first_not_of(whiteSpace) != std::string_view::npos);
}

std::size_t CallReader::blockStart() const {
    const std::string_view held = held_;
    const std::size_t first = std::min(held.find_first_not_of(whiteSpace), held.size());
    if (startsWithJson())
        return first;
    for (std::size_t at = first; at < held.size(); ++at)
        if (std::ranges::any_of(openers_, [&](const std::string& o) { return mayStartWith(held.substr(at), o); }))
            return at;
    return held.size();
}

bool CallReader::startsWithJson() const {
    if (!mayStartWithJson_ || !(said_.empty() || followsCall_))
        return false;
    const std::string_view text = withoutLeadingSpace(held_);
    return mayStartWith(text, "{") || mayStartWith(text, "[{");
}

bool CallReader::isTalk(std::size_t start) const {
    const std::string_view held = held_;
    const std::string_view block = held.substr(start);
    const std::string_view open = toolbox_->syntax.open;
    if (isInThinking_) {
        if (!block.starts_with(tokenStart) || !block.starts_with(openers_.front()))
            return true;
        const std::string_view rest = block.substr(openers_.front().size());
        const std::string_view next = rest.substr(std::min(rest.find_first_not_of(whiteSpace), rest.size()));
        return std::ranges::none_of(callStarts_, [&](const std::string& callStart) {
            const bool mayFollowSpace = Toolbox::callBrackets.find(callStart.front()) != std::string_view::npos ||
                                        toolbox_->syntax.beforeName.starts_with(' ');
            return mayStartWith(mayFollowSpace ? next : rest, callStart);
        });
    }
    if (block.starts_with(tokenStart))
        return false;
    // A call without its opening token is only quoted if that token was spelt, or if it is in code.
    return (!open.empty() && said_.ends_with(open)) ||
           (!mayStartWith(block, openers_.front()) && code_.isInCodeAfter(held.substr(0, start)));
}

void CallReader::take(ParsedBlock block, std::size_t start, ReplyDelta& delta) {
    const bool isTentative = isInThinking_ && !toolbox_->syntax.endsThinking;
    if (isTentative)
        tentativeText_ += withoutMarks(std::string_view(held_).substr(0, start + block.size));
    std::ranges::move(block.calls, std::back_inserter(isTentative ? tentativeCalls_ : delta.calls));
    drop(start + block.size);
    followsCall_ = true;
}

void CallReader::releaseTentative(ReplyDelta& delta) {
    delta.thinking += std::exchange(tentativeText_, {});
    tentativeCalls_.clear();
}

void CallReader::release(std::size_t size, ReplyDelta& delta) {
    if (size == 0)
        return;
    releaseTentative(delta);
    const std::string_view text = std::string_view(held_).substr(0, size);
    (isInThinking_ ? delta.thinking : delta.answer) += withoutMarks(text);
    if (!isInThinking_) {
        code_.add(text);
        said_ += text;
        said_.erase(0, said_.size() - std::min(said_.size(), longestTag));
    }
    drop(size);
    followsCall_ = false;
}

void CallReader::drop(std::size_t size) {
    held_.erase(0, size);
    searched_ = 0;
    preview_.reset();
}

void CallReader::scan(ReplyDelta& delta, End end) {
    const ToolSyntax& syntax = toolbox_->syntax;
    while (true) {
        // White space waits too, as that around a call is dropped.
        std::size_t start = blockStart();
        const std::size_t text = std::string_view(held_).substr(0, start).find_last_not_of(whiteSpace) + 1;
        release(text, delta);
        start -= text;
        if (start == held_.size())
            return;
        if (isTalk(start)) {
            release(start + 1, delta);
            continue;
        }
        const bool isClosed =
            !close_.empty() && held_.find(close_, std::max(start, searched_)) != std::string_view::npos;
        searched_ = held_.size() - std::min(held_.size(), close_.size() - 1);
        if (!isClosed && end == End::NotYet)
            return;
        // A tagged call with an unclosed value can be read only once the reply has ended.
        const bool isBroken = (end == End::Whole && !startsWithJson()) ||
                              (isInThinking_ && isClosed && syntax.arguments != ToolSyntax::Arguments::Tagged);
        if (auto block = parseBlock(std::string_view(held_).substr(start), *toolbox_, tokenizer_, end == End::Whole)) {
            take(std::move(*block), start, delta);
        } else if (isBroken && skipsLeft_-- > 0) {
            // A tag that was only mentioned, or a broken call, may have sound calls after it. JSON is one answer.
            release(start + 1, delta);
        } else {
            return;
        }
    }
}

} // namespace parlor
