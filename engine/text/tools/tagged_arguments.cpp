#include "engine/text/tools/tagged_arguments.h"

#include "engine/text/tools/argument_types.h"

#include <algorithm>

namespace parlor {
namespace {

bool isAtFunctionEnd(LiteralReader text) {
    return text.acceptTag(text.syntax().afterArguments) && (text.isAtBlockEnd() || text.isAt(text.syntax().beforeName));
}

} // namespace

TaggedArguments::TaggedArguments(const Toolbox::Tool* tool) {
    static const Json anything = Json::object();
    parameters_ = tool != nullptr ? &tool->parameters : &anything;
}

bool TaggedArguments::readKey(LiteralReader& text) {
    const ToolSyntax& syntax = text.syntax();
    if (!text.accept(syntax.beforeKey))
        return false;
    const std::size_t firstTag = syntax.afterKey.find('>') + 1;
    const std::string key = text.until(syntax.afterKey.substr(0, firstTag));
    text.expect(syntax.afterKey.substr(firstTag));
    hasOwnLines_ = syntax.afterValue.starts_with('\n') && text.startsWith("\n");
    key_ = trimmed(key);
    given_.insert(key_);
    return true;
}

TaggedArguments::Json TaggedArguments::readValue(LiteralReader& text, bool mayLackEnd) const {
    const std::string_view all = text.rest;
    std::size_t firstClose = all.npos;
    const std::size_t wrapped = text.syntax().hasCdata && all.starts_with(cdataOpen) ? all.find(cdataClose) : all.npos;
    const std::size_t first = all.find_first_of(tagStarts, wrapped == all.npos ? 0 : wrapped);
    for (std::size_t at = first; at != all.npos; at = all.find_first_of(tagStarts, at + 1)) {
        text.rest = all.substr(at);
        const Tag tag = readTag(text, at > 0 && all[at - 1] == '\n', mayLackEnd);
        if (tag.endsValue)
            return valueOf(withoutMarks(all.substr(0, tag.isClose ? at : std::min(firstClose, at))), text);
        // The search stops at the next call, or this value would end at one of that call's closing tags.
        if (tag.isPastCall)
            break;
        if (tag.isClose)
            firstClose = std::min(firstClose, at);
    }
    throw Malformed();
}

TaggedArguments::Tag TaggedArguments::readTag(LiteralReader& text, bool startsLine, bool mayLackEnd) const {
    constexpr std::size_t longestKey = 256;
    const ToolSyntax& syntax = text.syntax();
    if (text.accept(syntax.afterValue)) {
        const bool endsCall = isAtFunctionEnd(text) || text.isAtBlockEnd();
        const bool isMidLine = hasOwnLines_ && !startsLine && !text.startsWith("\n");
        return {.isClose = true,
                .endsValue = isMidLine ? endsCall && mayLackEnd : endsCall || text.isAt(syntax.beforeKey)};
    }
    LiteralReader after = text;
    if (!mayLackEnd)
        return {.isPastCall =
                    after.accept(syntax.afterArguments) && after.accept(syntax.close) && after.isAt(syntax.open)};
    if (isAtFunctionEnd(text))
        return {.endsValue = true};
    if (!startsLine || !after.accept(syntax.beforeKey))
        return {};
    const std::string key(after.peekUntil(">", longestKey));
    return {.endsValue = declaresArgument(*parameters_, key) && !given_.contains(key)};
}

TaggedArguments::Json TaggedArguments::valueOf(std::string_view written, const LiteralReader& reader) const {
    std::string_view text = withoutLineBreaks(written, reader.syntax());
    if (reader.syntax().hasCdata && text.starts_with(cdataOpen) && text.ends_with(cdataClose))
        text = text.substr(cdataOpen.size(), text.size() - cdataOpen.size() - cdataClose.size());
    return typed(std::string(text), reader.over(text));
}

bool TaggedArguments::mustBeString(std::string_view start, const LiteralReader& reader) const try {
    if (!allowsNonString(*parameters_, key_) && allowsArgument(*parameters_, key_, ""))
        return true;
    LiteralReader literal = reader.over(start, LiteralReader::End::Growing);
    if (literal.openString())
        return true;
    literal.value();
    return !literal.isAtEnd();
} catch (const Unfinished&) {
    return false;
} catch (const Malformed&) {
    return true;
}

std::string_view TaggedArguments::withoutLineBreaks(std::string_view written, const ToolSyntax& syntax) {
    if (syntax.afterKey.ends_with('\n') && written.starts_with('\n'))
        written.remove_prefix(1);
    if (syntax.afterValue.starts_with('\n') && written.ends_with('\n'))
        written.remove_suffix(1);
    return written;
}

TaggedArguments::Json TaggedArguments::typed(const std::string& text, LiteralReader reader) const try {
    Json value = reader.value();
    if (!reader.isAtEnd() || value.is_string())
        return text;
    const auto allows = [&](const Json& like) { return allowsArgument(*parameters_, key_, like); };
    const bool isNumber = value.is_number() || value.is_binary();
    // If the schema allows no string, the parsed value is the better guess: null is how a model leaves an argument
    // out, and 1.5 is nearer an integer than "1.5" is.
    if (!allows(text))
        return value.is_null() || allows(value) || (isNumber && allows(0)) ? value : Json(text);
    // If it allows a string, a text that only Python would parse, such as 007 or (1), stays a string.
    const bool isPlain = Json::accept(text) || !(isNumber || text.starts_with('('));
    return isPlain && allows(value.is_binary() ? Json(0) : value) ? value : Json(text);
} catch (const Malformed&) {
    return text;
}

} // namespace parlor
