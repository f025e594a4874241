#include "engine/text/tools/preview/growing_object.h"

#include <nlohmann/json.hpp>

namespace parlor {

bool GrowingObject::step(LiteralReader& text, std::string& json) {
    if (quote_) {
        const LiteralReader::StringPart part = text.stringPart(*quote_);
        json += withJsonEscapes(part.text);
        if (part.isLast) {
            json += '"';
            quote_.reset();
        }
    } else if (followsItem_) {
        text.comma(open_.back().end);
        followsItem_ = false;
    } else if (text.accept(open_.back().end)) {
        json += open_.back().assignment.empty() ? ']' : '}';
        open_.pop_back();
        followsItem_ = true;
    } else {
        beginItem(text, json);
    }
    return open_.empty();
}

void GrowingObject::beginItem(LiteralReader& text, std::string& json) {
    const std::size_t outer = open_.size() - 1;
    std::string start = open_[outer].isEmpty ? "" : ",";
    if (!open_[outer].assignment.empty()) {
        start += toJsonText(text.key()) + ":";
        text.expect(open_[outer].assignment);
    }
    quote_ = text.openString();
    if (quote_) {
        start += '"';
    } else if (text.accept("{")) {
        start += '{';
        open_.push_back({":", "}"});
    } else if (text.accept("[")) {
        start += '[';
        open_.push_back({"", "]"});
    } else {
        // Only its end tells how a number is spelt, or whether Python's brackets make a tuple.
        start += toJsonText(text.value());
    }
    json += start;
    open_[outer].isEmpty = false;
    followsItem_ = open_.size() == outer + 1;
}

} // namespace parlor
