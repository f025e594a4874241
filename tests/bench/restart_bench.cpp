// Times the first token of a follow-up in a chat of 4,000 tokens: read cold, and from the saved cache in a new engine.
//
//     restart_bench MODEL FILE

#include "engine/session/session.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

#include <numeric>

namespace parlor::bench {
namespace {

using Clock = std::chrono::steady_clock;

double secondsFor(const std::function<void()>& work) {
    const auto start = Clock::now();
    work();
    return std::chrono::duration<double>(Clock::now() - start).count();
}

void makeFirstToken(Session& session, std::size_t length) {
    std::vector<Token> prompt(length);
    std::iota(prompt.begin(), prompt.end(), 100);
    session.startCompletion(prompt, {.maxTokens = 1, .ignoreEnd = true});
    while (!session.step().stop) {
    }
}

void save(Session& session, const char* file) {
    double total = 0;
    double longest = 0;
    for (bool done = false; !done;) {
        const double seconds = secondsFor([&] { done = session.save(file); });
        total += seconds;
        longest = std::max(longest, seconds);
    }
    fmt::print("Saved in {:.2f} s, in steps of at most {:.0f} ms; the file has {} MB\n", total, longest * 1000,
               std::filesystem::file_size(file) / 1'000'000);
}

void dropFromPageCache(const char* file) {
    const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    fdatasync(descriptor);
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    using namespace parlor;
    using namespace parlor::bench;
    prepareProcess(argv);
    if (argc != 3 || std::filesystem::exists(argv[2]))
        throw Error("Usage: restart_bench MODEL FILE, where FILE does not exist yet");
    const ModelFile model(argv[1], ModelFile::Use::Tokens);
    const char* file = argv[2];
    constexpr std::size_t chat = 4000;
    constexpr std::size_t question = 16;

    double cold = 0;
    {
        Engine engine(model);
        Session session(engine);
        cold = secondsFor([&] { makeFirstToken(session, chat); });
        fmt::print("Cold: {:.2f} s\n", cold);
        save(session, file);
    }
    for (const bool fromDisk : {false, false, true}) {
        if (fromDisk)
            dropFromPageCache(file);
        Engine engine(model);
        Session session(engine);
        const double restoring = secondsFor([&] { session.restore(file); });
        const double total = restoring + secondsFor([&] { makeFirstToken(session, chat + question); });
        fmt::print("From the {}: {:.3f} s, of which {:.3f} to restore; read {} tokens; {:.1f} times sooner\n",
                   fromDisk ? "disk" : "page cache", total, restoring, session.progress().readTokens, cold / total);
        if (fromDisk)
            save(session, file);
    }
    std::filesystem::remove(file);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
