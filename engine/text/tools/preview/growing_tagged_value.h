#pragma once

#include "engine/text/tools/tagged_arguments.h"

namespace parlor {

/// Turns a value between tags into JSON while it is written. One that may not be a string waits for its end.
class GrowingTaggedValue {
public:
    /// Reads one piece, and adds its JSON. Returns whether it was the last. If it throws, only the reader has changed.
    bool step(LiteralReader& text, const TaggedArguments& arguments, std::string& json);

private:
    void add(std::string_view marked);
    void giveWhatIsCertain(const LiteralReader& text, const TaggedArguments& arguments, std::string& json);

    std::string written_;
    std::size_t givenBytes_ = 0; ///< Of the string.
    std::size_t givenJson_ = 0;  ///< Nothing until it is known to be a string.
    bool startsLine_ = false;
    bool awaitsEnd_ = false;
};

} // namespace parlor
