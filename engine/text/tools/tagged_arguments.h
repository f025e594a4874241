#pragma once

#include "engine/text/tools/literals.h"
#include "engine/text/tools/toolbox.h"

#include <set>

namespace parlor {

/// Reads the arguments of one call, where each stands between tags and a string is its own bytes.
class TaggedArguments {
public:
    using Json = nlohmann::ordered_json;

    /// What a tag within a value means.
    struct Tag {
        bool isClose = false; ///< It is the value's closing tag, or only spells that.
        bool endsValue = false;
        bool isPastCall = false; ///< The next call follows, so the value was never closed.
    };

    static constexpr std::string_view tagStarts = "<\xFF";
    static constexpr std::string_view cdataOpen = "<![CDATA[";
    static constexpr std::string_view cdataClose = "]]>";

    /// Null for a tool that is not known.
    explicit TaggedArguments(const Toolbox::Tool* tool);

    /// Reads up to the next argument's value, if there is one. The other members are about that argument.
    bool readKey(LiteralReader& text);
    const std::string& key() const { return key_; }

    Json readValue(LiteralReader& text, bool mayLackEnd) const;

    /// A value may spell its own closing tag, so that counts only before more syntax, and not within a line. Where the
    /// tag may be left out, the value ends with the call, or at a line that starts another of the tool's arguments.
    /// Only a closing tag is passed over.
    Tag readTag(LiteralReader& text, bool startsLine, bool mayLackEnd) const;

    /// The value whose tags hold `written`. The reader gives the syntax.
    Json valueOf(std::string_view written, const LiteralReader& reader) const;

    /// Whether every value that starts so, once it is without its line breaks and its CDATA, is a string.
    bool mustBeString(std::string_view start, const LiteralReader& reader) const;

    /// The syntax's own line breaks are no part of a value. All its other white space is.
    static std::string_view withoutLineBreaks(std::string_view written, const ToolSyntax& syntax);

private:
    Json typed(const std::string& text, LiteralReader reader) const;

    const Json* parameters_;
    std::set<std::string> given_;
    std::string key_;
    bool hasOwnLines_ = false; ///< The value's tags have.
};

} // namespace parlor
