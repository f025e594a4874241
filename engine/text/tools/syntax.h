#pragma once

#include "engine/text/tokenizer.h"

namespace parlor {

/// How a family of models writes its calls of tools. One block is
///
///     open  listOpen  call, call  listClose  close
///
/// and one call is `beforeName NAME afterName ARGUMENTS afterArguments`. The same row guides the reading of calls,
/// their grammar, and their writing where a template leaves that out.
struct ToolSyntax {
    enum class Arguments {
        Json,
        Tagged,   ///< Each is `beforeKey KEY afterKey VALUE afterValue`, and a string is its own bytes.
        Keywords, ///< Python's.
        Quoted,   ///< Like JSON, with bare keys, and with strings between two `quote`s and never escaped.
    };

    std::string_view sign;       ///< Tells the family by its template.
    std::string_view open = {};  ///< Without one, a reply that is a call is nothing else.
    std::string_view close = {}; ///< Without one, a block ends at the next or with the reply.
    std::string_view beforeName = {};
    std::string_view afterName = {};
    std::string_view afterArguments = {};
    Arguments arguments = Arguments::Json;
    std::string_view beforeKey = {};
    std::string_view afterKey = {};
    std::string_view afterValue = {};
    std::string_view quote = "\"";
    std::string_view listOpen = {}; ///< Without one, each call has its own block.
    std::string_view listClose = {};
    bool hasOneCall = false; ///< In a message.
    bool isChannel = false;  ///< The call takes the answer's place, and a header that ReplyParser reads names the tool.
    bool hasShortIds = false; ///< The template takes only ids of nine characters.

    /// Whether a call is one JSON object, with its name inside.
    bool isObject() const { return beforeName.find('{') != std::string_view::npos; }
};

/// Null if the template has no tools, or none in a form that is known here.
const ToolSyntax* toolSyntaxOf(std::string_view templateSource);

/// UTF-8 has neither byte, so these set a token's spelling apart from the same text.
inline constexpr char tokenStart = '\xFF';
inline constexpr char tokenEnd = '\xFE';

/// Puts those two around each tag in a piece of syntax for which the vocabulary has a token.
std::string withTokensMarked(std::string_view piece, const Tokenizer& tokenizer);
std::string withoutMarks(std::string_view text);

} // namespace parlor
