#include "engine/text/tools/preview/growing_tagged_value.h"

#include <algorithm>

namespace parlor {

bool GrowingTaggedValue::step(LiteralReader& text, const TaggedArguments& arguments, std::string& json) {
    const std::size_t untagged = std::min(text.rest.find_first_of(TaggedArguments::tagStarts), text.rest.size());
    if (written_.empty() && text.syntax().hasCdata && text.startsWith(TaggedArguments::cdataOpen)) {
        // The wrapping is dropped only if the value ends with it.
        add(text.take(text.rest.find(TaggedArguments::cdataClose)));
        awaitsEnd_ = true;
    } else if (untagged > 0) {
        add(text.take(untagged));
    } else {
        // Only the reply's end tells whether closing tags may be missing, so both readings must agree.
        LiteralReader strict = text;
        LiteralReader forgiving = text;
        const TaggedArguments::Tag tag = arguments.readTag(strict, startsLine_, false);
        if (arguments.readTag(forgiving, startsLine_, true).endsValue != tag.endsValue)
            throw Malformed();
        if (tag.endsValue) {
            json.append(toJsonText(arguments.valueOf(written_, text)), givenJson_);
            text.rest = strict.rest;
            return true;
        }
        // A value that is never closed again ends here after all.
        awaitsEnd_ |= tag.isClose;
        add(text.take(1));
    }
    if (!awaitsEnd_)
        giveWhatIsCertain(text, arguments, json);
    return false;
}

void GrowingTaggedValue::add(std::string_view marked) {
    written_ += withoutMarks(marked);
    startsLine_ = marked.ends_with('\n');
}

void GrowingTaggedValue::giveWhatIsCertain(const LiteralReader& text, const TaggedArguments& arguments,
                                           std::string& json) {
    // The type is sought afresh at each step, so only this far.
    constexpr std::size_t longestDoubt = 256;
    const std::string_view certain = TaggedArguments::withoutLineBreaks(written_, text.syntax());
    if (givenJson_ == 0 && !arguments.mustBeString(certain.substr(0, longestDoubt), text)) {
        awaitsEnd_ = certain.size() >= longestDoubt;
        return;
    }
    const std::string more = (givenJson_ == 0 ? "\"" : "") + withJsonEscapes(certain.substr(givenBytes_));
    json += more;
    givenJson_ += more.size();
    givenBytes_ = certain.size();
}

} // namespace parlor
