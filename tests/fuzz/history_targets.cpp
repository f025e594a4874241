#include "app/history/chat_json.h"
#include "app/history/history_files.h"
#include "app/history/read_history.h"
#include "app/history/zip_writer.h"
#include "app/storage/paths.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_data.h"

#include <QJsonDocument>

namespace parlor::fuzz {
namespace {

using Names = std::initializer_list<const char*>;

const Names chatGptFiles{"conversations.json", "file_00aa.dat"};
const Names claudeFiles{"conversations.json", "projects/0195a1b2-0000-7000-8000-00000000abcd.json"};
const Names lmStudioFiles{"conversations/1709280000250.conversation.json",
                          "conversations/Travel/1709283600000.conversation.json"};
const Names janFiles{"thread.json", "messages.jsonl"};
const Names archiveFiles{"parlor-archive.json", "chats/000001.json", "new-chat.json"};

/// Checks what the store relies on.
class CheckingSink : public app::HistorySink {
public:
    explicit CheckingSink(bool isForeign) : isForeign_(isForeign) {}

    void takeChat(app::Conversation chat) override {
        ++chats;
        require(!chat.uid.isEmpty(), "a chat has a uid");
        require(!chat.hasBegun() || (chat.contains(chat.leaf) && chat.childrenOf(chat.leaf).isEmpty()),
                "the branch in view ends in a last message");
        for (const auto& [id, message] : chat.messages()) {
            require(message.parent < id && message.created >= 0 && !message.isPending(), "a message can be stored");
            require(!isForeign_ || message.parent == 0 || chat.at(message.parent).role != message.role,
                    "the roles alternate");
        }
        const QJsonDocument archived(app::jsonOfChat(chat, app::ChatFile::InArchive));
        app::Conversation again;
        const auto parse = [&] {
            again = app::chatFromJson(app::parseChatJson(archived.toJson()), app::ChatFile::InArchive);
        };
        require(test::errorFrom(parse).empty() && again.messages().size() == chat.messages().size(),
                "what was imported comes back from an archive");
    }

    app::ProjectId takeProject(const app::Project& project) override {
        require(!project.uid.isEmpty(), "a project has a uid");
        return 1;
    }

    void takeUnsent(const app::ChatMessage& unsent) override { require(unsent.isFromUser(), "the user writes"); }
    void takeProgress(double share) override { require(share >= 0 && share <= 1, "progress is a share"); }

    int chats = 0;

private:
    bool isForeign_;
};

/// It is refused unless it gives a chat, so that a seed which gives none is noticed.
void importAndCheck(const std::filesystem::path& path, bool isForeign) {
    CheckingSink sink(isForeign);
    app::LeftOut leftOut;
    app::holdsChats(app::toQString(path));
    app::readHistory(app::toQString(path), sink, leftOut);
    const std::string report = leftOut.description().toStdString();
    if (sink.chats == 0)
        throw Error("It gave no chat. " + report);
}

template <const Names& names>
void runFolder(std::string_view input) {
    const std::filesystem::path folder = freshFolder();
    writeSections(input, folder, names);
    importAndCheck(folder, &names != &archiveFiles);
}

void runZip(std::string_view input) {
    const std::filesystem::path file = freshFolder() / "a.zip";
    test::writeFile(file, input);
    importAndCheck(file, false);
}

std::string sampleOf(const std::filesystem::path& folder, Names names) {
    std::string input;
    for (const char* name : names)
        input += test::readFile(PARLOR_HISTORY_SAMPLES / folder / name) + separator;
    return input;
}

Inputs janSeeds() {
    // A single line is JSON, which the fuzzer changes best.
    return {sampleOf("jan/threads/7c1e", janFiles), sampleOf("jan/threads/jan_1709280000", janFiles),
            joinSections({R"({"object": "thread", "id": "t"})",
                          R"({"id": "m", "role": "assistant", "metadata": {"parentId": "m", "activeChildId": "m",)"
                          R"( "tool_calls": [{"tool": {"function": {"name": "f", "arguments": "{}"}}}]},)"
                          R"( "content": [{"type": "text", "text": {"value": "<think>a</think>b"}}]})"})};
}

Inputs archiveSeeds() {
    return {
        joinSections({R"({"format": "parlor-archive", "version": 1, "chats": 1, "projects": [
                              {"uid": "p", "name": "P", "instructions": "Cite.", "model": "", "sources": ["a"]}]})",
                      R"({"format": "parlor-chat", "version": 2, "uid": "c", "project": "p", "created": 5, "leaf": 2,
                              "pinned": true,
                              "unsent": {"role": "user", "content": "So", "attachments": [{"picture": 0}]},
                              "messages": [{"id": 1, "role": "user", "content": "Hi", "edit": "Ho", "created": 6,
                                            "attachments": [{"name": "a", "picture": "data:image/png;base64,AAAA"}]},
                                           {"id": 2, "parent": 1, "role": "assistant", "content": "Yes."}]})",
                      R"({"format": "parlor-chat", "unsent": {"role": "user", "content": "New"}})"})};
}

Inputs zipSeeds() {
    const std::filesystem::path file = freshFolder() / "seed.zip";
    app::writeZip(app::toQString(file), {"a/threads/b/messages.jsonl", "a/conversations.json"}, [](qsizetype place) {
        return place == 0 ? R"({"thread_id": "b", "role": "user", "content": "Hi"})"
                          : R"([{"uuid": "c", "chat_messages": [{"sender": "human", "text": "Ho"}]}])";
    });
    return {test::readFile(file)};
}

} // namespace

const Target chatgpt{"chatgpt", runFolder<chatGptFiles>, [] { return Inputs{sampleOf("chatgpt", chatGptFiles)}; }};
const Target claude{"claude", runFolder<claudeFiles>, [] { return Inputs{sampleOf("claude", claudeFiles)}; }};
const Target lmstudio{"lmstudio", runFolder<lmStudioFiles>, [] { return Inputs{sampleOf("lmstudio", lmStudioFiles)}; }};
const Target jan{"jan", runFolder<janFiles>, janSeeds};
const Target archive{"archive", runFolder<archiveFiles>, archiveSeeds};
const Target zip{"zip", runZip, zipSeeds};

} // namespace parlor::fuzz
