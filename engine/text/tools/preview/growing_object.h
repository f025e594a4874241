#pragma once

#include "engine/text/tools/literals.h"

namespace parlor {

/// Turns an object that is being written into the JSON that toJsonText() will make of the whole.
class GrowingObject {
public:
    GrowingObject() = default;
    /// As for LiteralReader::members(): the opening has been read.
    GrowingObject(std::string_view assignment, std::string_view end) : open_{{assignment, end}} {}

    /// Reads one piece, and adds its JSON. Returns whether it was the last. If it throws, only the reader has changed.
    bool step(LiteralReader& text, std::string& json);

private:
    struct Container {
        std::string_view assignment; ///< Empty for a list.
        std::string_view end;
        bool isEmpty = true;
    };

    void beginItem(LiteralReader& text, std::string& json);

    std::vector<Container> open_;
    std::optional<LiteralReader::Quote> quote_; ///< Within a string.
    bool followsItem_ = false;
};

} // namespace parlor
