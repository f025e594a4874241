#pragma once

#include "engine/text/tools/preview/growing_object.h"
#include "engine/text/tools/preview/growing_tagged_value.h"

namespace parlor {

/// Follows blocks of calls while they are written, and tells the start of what parseBlock() will make of them. It goes
/// on from where it was, and stops for good at a form whose meaning only its end will show.
class CallPreview {
public:
    /// The toolbox must outlive it. Without `readsOn`, it stops after the first block.
    CallPreview(const Toolbox& toolbox, bool readsOn) : toolbox_(&toolbox), readsOn_(readsOn) {}

    /// `blocks` has its tokens marked, and starts with the text that was given last.
    std::vector<ToolCall> read(std::string_view blocks, const Tokenizer& tokenizer);

private:
    enum class Place { Opening, Call, Member, AfterMember, Arguments, Key, TaggedValue, Tail, AfterCall, Stopped };

    /// What has been read of a call that is one JSON object.
    struct Members {
        std::optional<std::string> name;
        std::optional<std::string> id;
        bool hasArguments = false;
    };

    /// Each of these reads one piece, and returns the place after it. If it throws, only the reader has changed.
    Place step(LiteralReader& text);
    Place openBlock(LiteralReader& text);
    Place openCall(LiteralReader& text);
    Place readMember(LiteralReader& text);
    Place readKey(LiteralReader& text);
    Place passCall(LiteralReader& text) const;

    /// The object's opening has been read.
    Place beginArguments(ToolCall call, GrowingObject object, Place after);

    const Toolbox* toolbox_;
    bool readsOn_;
    std::vector<ToolCall> calls_; ///< The last may still lack its name.
    std::size_t read_ = 0;
    std::size_t retryAt_ = 0;
    Place place_ = Place::Opening;
    Place afterArguments_ = Place::Stopped;
    bool isList_ = false;
    Members members_;
    GrowingObject object_;
    TaggedArguments tagged_{nullptr};
    GrowingTaggedValue taggedValue_;
};

} // namespace parlor
