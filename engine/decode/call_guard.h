#pragma once

#include "engine/decode/constraint.h"
#include "engine/text/tools/call_reader.h"

namespace parlor {

/// Holds a call to its tool's schema from the moment that it has opened, and costs nothing until then. It never refuses
/// a reply: if the schemas are too ambiguous to follow, the rest of the reply's calls may have any arguments.
class CallGuard {
public:
    /// The vocabulary is sorted when a call first needs it, and must outlive this.
    CallGuard(Tokenizer tokenizer, std::shared_ptr<const Toolbox> toolbox, std::optional<SortedVocabulary>& vocabulary);

    bool allows(Token token);

    /// As Constraint::mask(). Empty if the token that was refused may as well be taken.
    std::span<float> mask(std::span<const float> logits);

    /// Follows a token of the open call. Returns false if there is none, or if the token has ended it or left its form.
    bool advance(Token token);

    /// For when advance() has returned false. A call that has already left its form stays free.
    void hold(OpenCall call);

private:
    /// Gives what `action` does for the open call's constraint, or `otherwise` if there is none.
    template <class Result, class Action>
    Result attempt(Result otherwise, const Action& action);
    /// Makes the constraint if need be, and brings it to the end of the call's text. Returns whether the call goes on.
    bool catchUp();

    /// Whether it is a marker, such as <think>, that a string may hold: one that ends neither the call nor its
    /// thinking.
    bool mayBeText(Token token) const;
    /// Whether the token ends a call that lacks some closing tags, and is read as one that fits all the same.
    bool endsFittingCall(Token token, Constraint& constraint) const;

    Tokenizer tokenizer_;
    std::shared_ptr<const Toolbox> toolbox_;
    std::optional<SortedVocabulary>& vocabulary_;
    std::unique_ptr<Constraint> constraint_;
    int failures_ = 0; ///< After the first the schemas are ignored, and after the second nothing is held.
    OpenCall call_;    ///< Without text while none is held.
    bool isCaughtUp_ = false;
};

} // namespace parlor
