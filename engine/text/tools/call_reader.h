#pragma once

#include "engine/text/reply_parser.h"

namespace parlor {

/// Takes the calls of tools out of an answer as it is generated. A call is given once it is whole; one that never
/// becomes so is given back as text. Where the vocabulary has a token for a tag, the same spelling from other tokens
/// stays text.
class CallReader {
public:
    CallReader(Tokenizer tokenizer, std::shared_ptr<const Toolbox> toolbox);

    /// Takes a token that is not plainly thinking with what ReplyParser made of it, and rewrites that.
    void push(Token token, ReplyDelta& delta);

    /// Likewise for what ReplyParser had held back. `isWhole` is whether the model itself ended the reply.
    void finish(ReplyDelta& delta, bool isWhole);

private:
    enum class End { NotYet, Whole, Cut };

    void scan(ReplyDelta& delta, End end);
    /// Where a block starts in what is held, or might once more has come.
    std::size_t blockStart() const;
    bool startsWithJson() const;
    /// Gives the start of what is held as text.
    void release(std::size_t size, ReplyDelta& delta);

    Tokenizer tokenizer_;
    std::shared_ptr<const Toolbox> toolbox_;
    /// What may start a block, without its white space. Like the next two, with its tokens marked.
    std::vector<std::string> openers_;
    std::string close_;
    std::string tags_; ///< All of the syntax.
    std::string held_;
    std::string said_;              ///< The end of the text so far.
    std::size_t searched_ = 0;      ///< How much of a held block has no usable closing tag.
    int skipsLeft_ = 64;            ///< A block that is passed over may have cost a search of all the rest.
    bool mayStartWithJson_ = false; ///< Whether JSON at the start of the answer may be a call.
    bool followsCall_ = false;
    bool isInThinking_ = false; ///< What is held is thinking, unless it has a call.
};

} // namespace parlor
