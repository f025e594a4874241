// Compares two ranks of one thread each, on this machine, with a single process of one thread.
//
//     cluster_bench MODEL [PROMPT_TOKENS] [ROUNDS]

#include "engine/session/session.h"
#include "tests/cluster/workers.h"

#include <fmt/core.h>
#include <unistd.h>

#include <random>

namespace parlor::bench {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

double peakMegabytes(qint64 process) {
    const QByteArrayList words = test::processFile(process, "status").simplified().split(' ');
    return words.at(words.indexOf("VmHWM:") + 1).toDouble() * 1024 / 1e6;
}

double cpuSeconds(qint64 process) {
    const QByteArrayList status = test::processStatus(process);
    return (status.at(11).toDouble() + status.at(12).toDouble()) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

/// As `parlor-cli bench` times it, from an empty cache.
double tokensPerSecond(Session& session, int vocabulary, int calls, int count) {
    std::mt19937 random;
    std::vector<Token> tokens(count);
    session.clear();
    const auto start = Clock::now();
    for (int call = 0; call < calls; ++call) {
        std::ranges::generate(tokens, [&] { return static_cast<Token>(random() % vocabulary); });
        session.evaluate(tokens, Session::Logits::Last);
    }
    return calls * count / secondsSince(start);
}

void compare(const ModelFile& file, int promptTokens, int rounds) {
    constexpr int decodedTokens = 24;
    const int vocabulary = file.info().vocabulary;
    Engine spread(file, {.threads = 1, .hosts = {"localhost", "localhost"}});
    Session onRanks(spread, {.context = promptTokens});
    tokensPerSecond(onRanks, vocabulary, 1, 64);
    const double front = peakMegabytes(getpid());
    Engine single(file, {.threads = 1});
    Session alone(single, {.context = promptTokens});
    tokensPerSecond(alone, vocabulary, 1, 64);

    const qint64 first = test::processOfRank(0);
    for (int round = 0; round < rounds; ++round) {
        const auto start = Clock::now();
        const double cpuBefore = cpuSeconds(first);
        const double reading = tokensPerSecond(alone, vocabulary, 1, promptTokens);
        const double idle = (cpuSeconds(first) - cpuBefore) / secondsSince(start);
        const double spreadReading = tokensPerSecond(onRanks, vocabulary, 1, promptTokens);
        const double decoding = tokensPerSecond(alone, vocabulary, decodedTokens, 1);
        const double spreadDecoding = tokensPerSecond(onRanks, vocabulary, decodedTokens, 1);
        fmt::print("Tokens/s read: {:.1f} alone, {:.1f} spread ({:.2f}×); decoded: {:.2f}, {:.2f} ({:.2f}×); an idle "
                   "rank takes {:.1f}% of a core\n",
                   reading, spreadReading, spreadReading / reading, decoding, spreadDecoding, spreadDecoding / decoding,
                   idle * 100);
    }
    fmt::print("Peak MB: {:.0f} alone; {:.0f} and {:.0f} in the ranks, and {:.0f} in front of them\n",
               peakMegabytes(getpid()), peakMegabytes(first), peakMegabytes(test::processOfRank(1)), front);
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    using namespace parlor;
    prepareProcess(argv);
    test::putWorkerOnPath();
    bench::compare(ModelFile(argc > 1 ? argv[1] : "", ModelFile::Use::Tokens), argc > 2 ? std::stoi(argv[2]) : 1024,
                   argc > 3 ? std::stoi(argv[3]) : 3);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
