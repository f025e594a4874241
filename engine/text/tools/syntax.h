#pragma once

#include "engine/text/tokenizer.h"

#include <functional>

namespace parlor {

/// What may stand between the pieces of a call.
constexpr std::string_view whiteSpace = " \t\r\n";

/// How a family of models writes its calls of tools. One block is
///
///     open  listOpen  call  separator  call  listClose  close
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

    std::string_view sign;           ///< Tells the family by its template.
    std::string_view open = {};      ///< Without one, only a tool's name tells a call from an answer.
    std::string_view otherOpen = {}; ///< What some of the family's models write in its place.
    std::string_view close = {};     ///< Without one, a block ends at the next or with the reply.
    std::string_view beforeName = {};
    std::string_view beforeId = {}; ///< The name may be followed by this and the call's id.
    std::string_view afterName = {};
    std::string_view afterArguments = {};
    Arguments arguments = Arguments::Json;
    std::string_view beforeKey = {};
    std::string_view afterKey = {};
    std::string_view afterValue = {};
    std::string_view quote = "\"";
    std::string_view listOpen = {};
    std::string_view separator = {}; ///< Without one, each call has its own block.
    std::string_view listClose = {};
    /// The reply goes on within the turn that made the calls. If the template has ended that, it needs a new one.
    std::string_view turnEnd = {};
    std::string_view turnStart = {};
    bool hasOneCall = false; ///< In a message.
    bool isChannel = false;  ///< The call takes the answer's place, and a header that ReplyParser reads names the tool.
    bool isAddressed = false; ///< Each block is a message of its own, whose header names the tool too.
    bool hasCdata = false;    ///< A tagged value may be wrapped in XML's CDATA.
    bool hasShortIds = false; ///< The template takes only ids of nine letters and digits.
    bool mayLackOpen = false; ///< A call that names one of the tools counts without `open`.
    /// A whole call ends the thinking. In other families it does so only if the thinking is never closed.
    bool endsThinking = false;

    /// Whether a call is one JSON object, with its name inside.
    bool isObject() const { return beforeName.find('{') != std::string_view::npos; }
};

inline constexpr int shortIdSize = 9;
bool isShortId(std::string_view id);

/// The first syntax whose sign a template has, and that agrees with the template's own call of the function `name`, if
/// that is given. Null if the template has no tools, or none in a form that is known here.
const ToolSyntax* toolSyntaxOf(std::string_view templateSource, std::string_view writtenCall = {},
                               std::string_view name = {});

/// What the plain prompt asks for, of a model whose template has no syntax that is known here.
const ToolSyntax& plainToolSyntax();

/// UTF-8 has neither byte, so these set a token's spelling apart from the same text.
inline constexpr char tokenStart = '\xFF';
inline constexpr char tokenEnd = '\xFE';

/// Puts those two around each tag in a piece of syntax for which the vocabulary has a token. That may be
/// only the start of a tag with attributes, such as "<param".
std::string withTokensMarked(std::string_view piece, const Tokenizer& tokenizer);
std::string markedToken(Token token, const Tokenizer& tokenizer);
std::string withoutMarks(std::string_view text);
/// Visits a marked text's tokens and the bytes between them, in order.
void forEachRun(std::string_view markedText, const Tokenizer& tokenizer,
                const std::function<void(std::string_view)>& visitBytes, const std::function<void(Token)>& visitToken);

std::string_view trimmed(std::string_view text);
std::string withoutWhiteSpace(std::string text);

} // namespace parlor
