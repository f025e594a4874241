#include "engine/decode/call_guard.h"

#include "engine/decode/call_rules.h"
#include "engine/text/tools/call_parser.h"

#include <algorithm>
#include <utility>

namespace parlor {

CallGuard::CallGuard(Tokenizer tokenizer, std::shared_ptr<const Toolbox> toolbox,
                     std::optional<SortedVocabulary>& vocabulary)
    : tokenizer_(std::move(tokenizer)), toolbox_(std::move(toolbox)), vocabulary_(vocabulary) {}

template <class Result, class Action>
Result CallGuard::attempt(Result otherwise, const Action& action) {
    while (!call_.text.empty() && failures_ < 2) {
        try {
            if (isCaughtUp_ || catchUp())
                return action(*constraint_);
            call_ = {};
        } catch (const Error&) {
            ++failures_;
            constraint_.reset();
            isCaughtUp_ = false;
        }
    }
    return otherwise;
}

bool CallGuard::catchUp() {
    if (!constraint_) {
        ReplyGrammar rules;
        rules.root = CallRules(rules.grammar, tokenizer_, *toolbox_)
                         .forgivingBlock(failures_ == 0 ? CallRules::Schemas::Enforced : CallRules::Schemas::Ignored);
        rules.grammar.prune(rules.root);
        const SortedVocabulary& vocabulary = vocabulary_ ? *vocabulary_ : vocabulary_.emplace(tokenizer_);
        constraint_ = std::make_unique<Constraint>(tokenizer_, vocabulary, std::move(rules));
    }
    constraint_->restart();
    isCaughtUp_ = constraint_->advanceOver(call_.text) && !constraint_->isComplete();
    return isCaughtUp_;
}

bool CallGuard::allows(Token token) {
    return attempt(true, [&](Constraint& constraint) {
        return constraint.allows(token) || (mayBeText(token) && constraint.allowsText(tokenizer_.bytes(token))) ||
               endsFittingCall(token, constraint);
    });
}

std::span<float> CallGuard::mask(std::span<const float> logits) {
    return attempt(std::span<float>(), [&](Constraint& constraint) { return constraint.mask(logits); });
}

bool CallGuard::advance(Token token) {
    return attempt(false, [&](Constraint& constraint) {
        const std::string_view bytes = tokenizer_.bytes(token);
        const bool isAllowed = constraint.allows(token);
        if (isAllowed)
            constraint.advance(token);
        else if (!mayBeText(token) || !constraint.advanceOver(bytes))
            return false;
        const bool isTag = isAllowed && (bytes.empty() || tokenizer_.isMarker(token));
        call_.text += isTag ? markedToken(token, tokenizer_) : withoutMarks(bytes);
        return !constraint.isComplete();
    });
}

void CallGuard::hold(OpenCall call) {
    call_ = std::move(call);
    isCaughtUp_ = false;
}

bool CallGuard::mayBeText(Token token) const {
    const std::string_view bytes = tokenizer_.bytes(token);
    return tokenizer_.isMarker(token) && !tokenizer_.endsReply(token) && !call_.isInThinking &&
           bytes != toolbox_->syntax.open && bytes != toolbox_->syntax.close;
}

bool CallGuard::endsFittingCall(Token token, Constraint& constraint) const {
    const ToolSyntax& syntax = toolbox_->syntax;
    const std::string_view spelling = tokenizer_.spelling(token);
    const bool isTag = (spelling == syntax.open || spelling == syntax.close) && tokenizer_.findStructural(spelling);
    if (!isTag && !tokenizer_.endsReply(token))
        return false;
    const auto block =
        parseBlock(call_.text + (isTag ? markedToken(token, tokenizer_) : ""), *toolbox_, tokenizer_, true);
    return block && std::ranges::all_of(block->calls, [&](const ToolCall& call) {
               return constraint.matches(R"({"name":")" + call.name + R"(","arguments":)" + call.arguments + "}");
           });
}

} // namespace parlor
