#pragma once

#include "engine/text/reply_parser.h"
#include "engine/text/tools/code_tracker.h"
#include "engine/text/tools/preview/call_preview.h"

namespace parlor {

struct ParsedBlock;

/// A call that is being written.
struct OpenCall {
    std::string text; ///< From its start, with its tokens marked. Empty if there is none.
    bool isInThinking = false;
};

/// Takes the calls of tools out of an answer as it is generated. A call is given once it is whole; one that never
/// becomes so is given back as text. Where the vocabulary has a token for a tag, the same spelling from other tokens
/// stays text.
class CallReader {
public:
    CallReader(Tokenizer tokenizer, std::shared_ptr<const Toolbox> toolbox);

    /// Takes a token that may belong to a call, and moves any call's text out of the delta that ReplyParser made for
    /// it.
    void push(Token token, ReplyDelta& delta);

    /// Likewise for what ReplyParser had held back. `isWhole` is whether the model itself ended the reply.
    void finish(ReplyDelta& delta, bool isWhole);

    /// Gives the calls that are whole so far, where the syntax would leave them waiting for the reply's end.
    void takeWholeCalls(ReplyDelta& delta);

    /// The latest block that is held, once there is little doubt that it is meant as a call. It may be whole already.
    OpenCall openCall() const;

    /// The calls that are held, as far as they are certain if they are finished. Each use goes on from the last.
    std::vector<ToolCall> pendingCalls();

    /// Whether a call's opening token has come within the thinking, and the thinking has not been closed since.
    bool isInThinking() const { return isInThinking_; }

    /// Whether the thinking's latest text may be a call, so that closing the thinking now would spoil that.
    bool mayBeCallingInThinking() const;

private:
    enum class End { NotYet, Whole, Cut };

    void scan(ReplyDelta& delta, End end);
    /// Where a block starts in what is held, or might once more has come.
    std::size_t blockStart() const;
    bool startsWithJson() const;
    /// Whether what looks like the start of a block is only talk of one.
    bool isTalk(std::size_t start) const;
    /// Whether the text before this place in what is held ends a line or a sentence.
    bool followsPause(std::size_t start) const;
    /// Whether a block's first few bytes name a tool, and go on to its arguments.
    bool namesTool(std::string_view block, bool isPaused) const;
    void take(ParsedBlock block, std::size_t start, ReplyDelta& delta);
    void releaseTentative(ReplyDelta& delta);
    /// Gives the start of what is held as text.
    void release(std::size_t size, ReplyDelta& delta);
    /// Forgets the start of what is held.
    void drop(std::size_t size);

    Tokenizer tokenizer_;
    std::shared_ptr<const Toolbox> toolbox_;
    /// What may start a block, without its white space. Like the next two, with its tokens marked.
    std::vector<std::string> openers_;
    std::string close_;
    std::string tags_; ///< All of the syntax.
    std::vector<std::string> callStarts_;
    std::string held_;
    std::optional<CallPreview> preview_; ///< Of what is held, once pendingCalls() has asked.
    /// Whole calls made within the thinking. They count only if the reply ends with them; otherwise their text is
    /// thinking.
    std::vector<ToolCall> tentativeCalls_;
    std::string tentativeText_;
    CodeTracker code_;
    std::string said_;              ///< The end of the text so far.
    std::size_t searched_ = 0;      ///< How much of a held block has no usable closing tag.
    int skipsLeft_ = 64;            ///< A block that is passed over may have cost a search of all the rest.
    bool mayStartWithJson_ = false; ///< Whether JSON at the start of the answer may be a call.
    bool followsCall_ = false;
    bool isInThinking_ = false; ///< What is held is thinking, but for its calls.
};

} // namespace parlor
