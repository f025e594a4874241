#pragma once

#include "app/server/exchange/fields.h"
#include "app/server/request.h"

/// What the dialects' conversations and tools have in common. Each function throws an ApiError that names the faulty
/// field.
namespace parlor::server {

/// Adds a part of a message's content, on a line of its own if it follows text, as llama.cpp and vLLM do.
void addText(Message& message, const std::string& text);
/// `field` is what an error names, and `detail` is in OpenAI's words.
void addPicture(Message& message, std::string_view url, const Field& field, const Field& detail);
/// From bare base64.
void addEncodedPicture(Message& message, const Field& data);
[[noreturn]] void refusePart(const Field& part, const std::string& type);

/// The arguments may be an object, or its text.
ToolCall readCall(const Field& name, const Field& arguments, const Field& id);

/// Checks the request's messages, and puts each call's results in the order of the calls. `given` is what an error
/// names.
void finishConversation(Request& request, const Field& given);
/// Has the reply go on from the last message, if that is an assistant's.
void continueLastReply(Request& request, const Field& given);

/// A request's tools, as they are read.
class ToolList {
public:
    /// As chat completions and Ollama give it. The template gets all of its members that are not null.
    void addNested(const Field& tool);
    /// Of an object that has the name and the description beside other things.
    void addFlat(const Field& tool, const char* schemaName);
    /// Only the tools that are named so can be called.
    void allow(const Field& name);
    bool isNarrowed() const { return !only_.empty(); }

    /// `mode` is none, auto or required, and `choice` is what an error names.
    ToolOptions options(const std::string& mode, bool isParallel, const Field& choice) const;

private:
    void add(const Field& function, const char* schemaName, const Json& definition);

    std::string definitions_;
    std::vector<std::string> names_;
    std::vector<std::string> only_;
};

/// Refuses a tool whose `type` is given and is not this.
void requireFunction(const Field& tool, const char* type = "function");

/// Checks that a JSON Schema can be enforced, and returns it as text.
std::string readSchema(const Field& given);
inline constexpr const char* anyObject = R"({"type": "object"})";

} // namespace parlor::server
