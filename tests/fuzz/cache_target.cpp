#include "engine/base/fail.h"
#include "engine/session/session.h"
#include "tests/engine/models/model_copy.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_data.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <array>
#include <charconv>
#include <cstring>
#include <map>

namespace parlor::fuzz {
namespace {

/// Where a file's header gives its manifest's offset, size and hash.
constexpr std::size_t manifestEntryAt = 32;
using ManifestEntry = std::array<std::uint64_t, 4>;

std::filesystem::path withTokenizer(const test::ModelCopy& copy) {
    copy.addTokenizer();
    return copy.path();
}

/// A chat that has wrapped its cache and taken snapshots, and the file that it was saved in.
struct SavedChat {
    explicit SavedChat(const std::string& model) : copy(model) {
        for (const char* question : {"Hi", "And then?"}) {
            messages.push_back({"user", question});
            answer(6);
            messages.push_back({"assistant", "Yes."});
        }
        messages.pop_back();
        const std::filesystem::path path = copy.path() / "cache";
        while (!session.save(path)) {
        }
        file = test::readFile(path);
    }

    void answer(int tokens) {
        session.startChat(messages, {.sampling = {.temperature = 0}, .maxTokens = tokens, .ignoreEnd = true});
        while (!session.step().stop) {
        }
    }

    test::ModelCopy copy;
    Engine engine{ModelFile(withTokenizer(copy)), {.threads = 1}};
    Session session{engine, {.context = 56, .batch = 8}};
    std::vector<Message> messages;
    std::string file;
};

std::map<std::string, SavedChat, std::less<>>& savedChats() {
    static std::map<std::string, SavedChat, std::less<>> chats;
    for (const char* model : {"gemma3_text", "deepseek_v3", "qwen35", "lfm2"})
        chats.try_emplace(model, model);
    return chats;
}

std::vector<std::uint64_t> numbersIn(std::string_view text) {
    std::vector<std::uint64_t> numbers;
    for (const char* at = text.begin(); at < text.end(); ++at) {
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(at, text.end(), number);
        if (error == std::errc())
            numbers.push_back(number);
        at = std::min(end, text.end() - 1);
    }
    return numbers;
}

/// A model, the numbers of a manifest, and bytes to write over the header's entry for it and the blocks. The manifest
/// gets its true hash, or no mutation would be read.
void runCache(std::string_view input) {
    const auto found = savedChats().find(takeSection(input));
    if (found == savedChats().end())
        fail("The input names no model.");
    SavedChat& saved = found->second;
    const std::vector<std::uint64_t> numbers = numbersIn(takeSection(input));
    const std::string_view manifest(reinterpret_cast<const char*>(numbers.data()), std::span(numbers).size_bytes());
    const XXH128_hash_t hash = XXH3_128bits(manifest.data(), manifest.size());
    const ManifestEntry entry{saved.file.size(), manifest.size(), hash.low64, hash.high64};

    std::string file = saved.file + std::string(manifest);
    std::memcpy(&file[manifestEntryAt], &entry, sizeof entry);
    file.replace(manifestEntryAt, input.size(), input);
    const std::filesystem::path path = freshFolder() / "cache";
    test::writeFile(path, file);

    const bool isRestored = saved.session.restore(path);
    require(isRestored || saved.session.usedTokens() == 0, "a refused file leaves the cache empty");
    if (isRestored)
        saved.answer(1);
    require(test::errorFrom([&] { saved.session.save(path); }).empty(), "any file can be written over");
    if (!isRestored)
        fail("The cache was not restored.");
}

Inputs cacheSeeds() {
    Inputs seeds;
    for (const auto& [model, saved] : savedChats()) {
        ManifestEntry entry{};
        std::memcpy(&entry, &saved.file[manifestEntryAt], sizeof entry);
        std::vector<std::uint64_t> numbers(entry[1] / sizeof(std::uint64_t));
        std::memcpy(numbers.data(), &saved.file[entry[0]], entry[1]);
        seeds.push_back(joinSections({model, fmt::format("[{}]", fmt::join(numbers, ","))}));
    }
    return seeds;
}

} // namespace

const Target cache{"cache", runCache, cacheSeeds};

} // namespace parlor::fuzz
