#include "app/history/chat_files.h"
#include "app/settings/chat_values.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_data.h"

namespace parlor::fuzz {
namespace {

/// A file to import.
void runChat(std::string_view input) {
    // Not copied: the window holds a file once, and the test of limits counts the memory.
    const QByteArrayView bytes(input);
    const app::Conversation imported = app::parseChat(QByteArray::fromRawData(bytes.data(), bytes.size()));
    require(imported.contains(imported.leaf), "the branch in view ends in a message");
    app::replyOptionsFrom(imported.values, {});
    for (const auto& [id, message] : imported.messages()) {
        for (const app::Attachment& attachment : message.attachments()) {
            attachment.summary();
            attachment.caution();
            attachment.chosenPart().sections();
        }
    }

    app::Conversation again;
    require(test::errorFrom([&] { again = app::parseChat(app::toJson(imported)); }).empty(),
            "an export can be imported");
    require(again.messages().size() == imported.messages().size() &&
                app::toMarkdown(again) == app::toMarkdown(imported),
            "an export holds the same chat");
}

Inputs chatSeeds() {
    return {
        R"([{"role": "system", "content": "Be brief."}, {"role": "user", "content": [{"type": "text", "text": "Hé"}]}])",
        "\xEF\xBB\xBF"
        R"({"messages": [{"role": "assistant", "content": "Yes.", "reasoning_content": "Hm."}]})",
        R"({"format": "parlor-chat", "version": 1, "title": "A", "model": "/m.gguf", "templateTime": 5, "leaf": 2,
            "settings": {"systemPrompt": "Be brief.", "temperature": 0.5, "seed": 1, "thinkingBudget": 9},
            "messages": [
              {"id": 1, "parent": 0, "role": "user", "content": "Hi", "attachments": [{"name": "a.pdf",
               "content": "```\f\fc", "details": {"pageCount": 3, "pages": "1, 2-", "tokens": 7, "use": "parts"}}]},
              {"id": 2, "parent": 1, "role": "assistant", "content": "A", "state": "streaming",
               "details": {"model": "m", "tokens": 3, "firstRemembered": 0, "error": "", "thinkingSeconds": 1.5}},
              {"id": "3", "parent": "1", "role": "assistant", "content": "B", "state": "limit", "attachments": [
               {"name": "a", "content": "b", "details": {"use": "excerpt", "lines": "1-2", "part": 1, "next": 4}}]}]})"};
}

} // namespace

const Target chat{"chat", runChat, chatSeeds};

} // namespace parlor::fuzz
