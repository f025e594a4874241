#include "engine/text/tools/preview/call_preview.h"

#include "engine/text/tools/call_parser.h"

namespace parlor {

std::vector<ToolCall> CallPreview::read(std::string_view blocks, const Tokenizer& tokenizer) {
    constexpr std::size_t longestCheapPiece = 256;
    try {
        LiteralReader text(blocks.substr(read_), toolbox_->syntax, tokenizer, LiteralReader::End::Growing);
        while (place_ != Place::Stopped && blocks.size() >= retryAt_) {
            place_ = step(text);
            read_ = blocks.size() - text.rest.size();
        }
    } catch (const Unfinished&) {
        // A piece is read again from its start, so a long one waits until it has grown by a share.
        const std::size_t unread = blocks.size() - read_;
        retryAt_ = blocks.size() + (unread > longestCheapPiece ? unread / 8 : 1);
    } catch (const Malformed&) {
        place_ = Place::Stopped;
    }
    return {calls_.begin(), std::ranges::find(calls_, "", &ToolCall::name)};
}

CallPreview::Place CallPreview::step(LiteralReader& text) {
    switch (place_) {
    case Place::Opening:
        return openBlock(text);
    case Place::Call:
        return openCall(text);
    case Place::Member:
        return readMember(text);
    case Place::AfterMember:
        text.comma("}");
        return Place::Member;
    case Place::Arguments:
        return object_.step(text, calls_.back().arguments) ? afterArguments_ : place_;
    case Place::Key:
        return readKey(text);
    case Place::TaggedValue:
        return taggedValue_.step(text, tagged_, calls_.back().arguments) ? Place::Key : place_;
    case Place::Tail:
        readCallTail(text);
        return Place::AfterCall;
    case Place::AfterCall:
        return passCall(text);
    case Place::Stopped:
        break;
    }
    return Place::Stopped;
}

CallPreview::Place CallPreview::openBlock(LiteralReader& text) {
    // Whether a block without its tag is a call depends on what follows it.
    if (!text.acceptTag(text.syntax().open) && !text.acceptTag(text.syntax().otherOpen))
        return Place::Stopped;
    isList_ = text.accept("[");
    return Place::Call;
}

CallPreview::Place CallPreview::openCall(LiteralReader& text) {
    using Form = ToolSyntax::Arguments;
    const ToolSyntax& syntax = text.syntax();
    if (text.accept("{")) {
        members_ = {};
        return Place::Member;
    }
    if (syntax.isObject())
        return Place::Stopped;
    ToolCall call = readCallHead(text);
    if (syntax.arguments == Form::Keywords)
        return beginArguments(std::move(call), {"=", syntax.afterArguments}, Place::AfterCall);
    if (syntax.arguments != Form::Tagged)
        return text.accept("{") ? beginArguments(std::move(call), {":", "}"}, Place::Tail) : Place::Stopped;
    // In GLM's syntax, any word after a tag that is only mentioned would do for a name.
    if (syntax.afterName.empty() && !text.isAt(syntax.beforeKey))
        return Place::Stopped;
    tagged_ = TaggedArguments(toolbox_->find(call.name));
    call.arguments = "{";
    calls_.push_back(std::move(call));
    return Place::Key;
}

CallPreview::Place CallPreview::readMember(LiteralReader& text) {
    if (text.accept("}"))
        return members_.name && members_.hasArguments ? Place::AfterCall : Place::Stopped;
    const std::string key = text.key();
    text.expect(":");
    // "parameters" is passed over like any other member, since it counts only if no "arguments" follow.
    if (key == "arguments" && !members_.hasArguments) {
        if (!text.accept("{"))
            return Place::Stopped;
        members_.hasArguments = true;
        return beginArguments({members_.name.value_or(""), "", members_.id.value_or("")}, {":", "}"},
                              Place::AfterMember);
    }
    const LiteralReader::Json value = text.value();
    const std::string given = value.is_string() ? value.get<std::string>() : "";
    if (key == "id" && !members_.id)
        members_.id = usableId(given, text.syntax());
    if (key == "name" && !members_.name) {
        members_.name = given;
        if (members_.hasArguments)
            calls_.back().name = given;
    }
    return Place::AfterMember;
}

CallPreview::Place CallPreview::readKey(LiteralReader& text) {
    std::string& json = calls_.back().arguments;
    if (!tagged_.readKey(text)) {
        json += '}';
        return Place::Tail;
    }
    json += (json == "{" ? "" : ",") + toJsonText(tagged_.key()) + ":";
    taggedValue_ = {};
    return Place::TaggedValue;
}

CallPreview::Place CallPreview::passCall(LiteralReader& text) const {
    if (acceptNextCall(text, isList_, false))
        return Place::Call;
    if (isList_)
        text.expect("]");
    text.acceptTag(text.syntax().close);
    return readsOn_ ? Place::Opening : Place::Stopped;
}

CallPreview::Place CallPreview::beginArguments(ToolCall call, GrowingObject object, Place after) {
    call.arguments = "{";
    calls_.push_back(std::move(call));
    object_ = std::move(object);
    afterArguments_ = after;
    return Place::Arguments;
}

} // namespace parlor
