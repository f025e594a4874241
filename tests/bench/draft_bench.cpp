// Compares the speed of decoding with drafts and without, on real weights quantised to Q8_0. Two sessions take turns,
// so that both meet the same machine.
//
//     draft_bench MODEL [DRAFT]

#include "engine/session/session.h"

#include <fmt/core.h>

namespace parlor::bench {
namespace {

struct Task {
    const char* name;
    const char* prompt;
    float temperature;
};

constexpr Task tasks[] = {
    {"Correct a text",
     "Correct the spelling in this text, and change nothing else. Reply with the corrected text.\n\n"
     "The harbour town woke slowly that morning. Fishermen mended there nets on the quay while gulls argued over "
     "yesterday's scraps. At the bakery, Mrs Alder set out the first loaves and wondered wether the ferry would run, "
     "because the wind had been rising since midnight. By nine the sky had cleared, and a long line of visiters stood "
     "waiting at the ticket office. Nobody noticed the small boat that slipped out past the lighthouse, carrying two "
     "children, a borrowed map and a basket of sandwiches that was definately too large for the journey.",
     0},
    {"Rename in code",
     "Rename the variable `rows` to `records` in this code, and reply with the whole code.\n\n```python\n"
     "def summarize(path, column):\n    with open(path, newline=\"\") as file:\n        rows = "
     "list(csv.DictReader(file))\n"
     "    if not rows:\n        raise ValueError(f\"{path} has no data\")\n"
     "    values = sorted(float(entry[column]) for entry in rows if entry[column])\n"
     "    middle = values[len(values) // 2]\n    mean = sum(values) / len(values)\n"
     "    spread = math.sqrt(sum((value - mean) ** 2 for value in values) / len(values))\n"
     "    return {\"count\": len(rows), \"median\": middle, \"mean\": mean, \"spread\": spread}\n```",
     0},
    {"Open chat: a story", "Tell me a short story about a lighthouse keeper.", 0.7F},
    {"Open chat: advice", "I have just moved to a new city. How do I make friends?", 0.7F},
    {"Open chat: a question", "Why do we have seasons?", 0},
};

void compare(Engine& engine, const Task& task) {
    const Message question{"user", task.prompt};
    Session sessions[2] = {Session(engine, {.context = 1024}), Session(engine, {.context = 1024})};
    std::string texts[2];
    bool ended[2] = {};
    for (const bool speculate : {false, true})
        sessions[speculate].startChat(
            {&question, 1},
            {.sampling = {.temperature = task.temperature, .seed = 1}, .maxTokens = 128, .speculate = speculate});
    while (!ended[0] || !ended[1]) {
        for (const int side : {0, 1}) {
            for (int turn = 0; turn < 8 && !ended[side]; ++turn) {
                const Step step = sessions[side].step();
                texts[side] += step.text;
                ended[side] = step.stop.has_value();
            }
        }
    }
    const ReplyProgress& plain = sessions[0].progress();
    const ReplyProgress& drafted = sessions[1].progress();
    fmt::print(
        "{:22} {:3} tokens, {:5.1f} to {:5.1f} tokens/s, {:.2f} times; {} of {} drafted were accepted; {} text\n",
        task.name, drafted.replyTokens, plain.decodeTokensPerSecond, drafted.decodeTokensPerSecond,
        drafted.decodeTokensPerSecond / plain.decodeTokensPerSecond, drafted.acceptedTokens, drafted.draftedTokens,
        texts[0] == texts[1] ? "the same" : "another");
    std::fflush(stdout);
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    using namespace parlor;
    prepareProcess(argv);
    const auto draft = argc > 2 ? std::optional(ModelFile(argv[2])) : std::nullopt;
    Engine engine(ModelFile(argc > 1 ? argv[1] : ""),
                  {.quantize = Quantization::Q8_0, .draft = draft ? &*draft : nullptr});
    for (const bench::Task& task : bench::tasks)
        bench::compare(engine, task);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
