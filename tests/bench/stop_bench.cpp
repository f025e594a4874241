// Times how long Stop takes to end a step, at random moments of reading a long prompt and of decoding.
//
//     stop_bench MODEL

#include "engine/session/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <thread>

namespace parlor::bench {
namespace {

using Clock = std::chrono::steady_clock;

double longestStop(Session& session, std::size_t promptTokens) {
    const std::vector<Token> prompt(promptTokens, 1);
    std::mt19937 random;
    Clock::duration longest{};
    for (int trial = 0; trial < 10; ++trial) {
        session.startCompletion(prompt, {.ignoreEnd = true});
        std::stop_source stop;
        Clock::time_point asked;
        std::jthread user([&, delay = std::chrono::milliseconds(50 + random() % 300)] {
            std::this_thread::sleep_for(delay);
            asked = Clock::now();
            stop.request_stop();
        });
        while (!session.step(stop.get_token()).stop) {
        }
        const Clock::time_point ended = Clock::now();
        user.join();
        longest = std::max(longest, ended - asked);
    }
    return std::chrono::duration<double, std::milli>(longest).count();
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    using namespace parlor;
    prepareProcess(argv);
    const ModelFile file(argc > 1 ? argv[1] : "", ModelFile::Use::Tokens);
    for (const Compute compute : {Compute::Auto, Compute::Blas}) {
        Engine engine(file, {.compute = compute});
        Session session(engine);
        const double reading = bench::longestStop(session, 8000);
        fmt::print("{}: at most {:.1f} ms while reading, and {:.1f} ms while decoding\n", engine.computeDescription(),
                   reading, bench::longestStop(session, 1));
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
