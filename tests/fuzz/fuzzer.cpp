#include "tests/fuzz/json_mutator.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_data.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <fstream>
#include <iomanip>

namespace {

namespace fs = std::filesystem;
using namespace parlor;

const fuzz::Target& target = fuzz::PARLOR_FUZZ_TARGET;

fs::path dictionary() {
    return fs::path(PARLOR_FUZZ_DICTIONARIES) / (std::string(target.name) + ".dict");
}

std::vector<std::string> dictionaryWords() {
    std::vector<std::string> words;
    std::ifstream file(dictionary());
    for (std::string word; file >> std::quoted(word);)
        words.push_back(word);
    return words;
}

} // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Puts defaults before the command line's options and, unless it names inputs, a corpus that starts with the seeds.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    spdlog::set_level(spdlog::level::off);
    const fs::path corpus = fs::path(PARLOR_FUZZ_OUTPUT) / target.name;
    static std::vector<std::string> arguments{
        **argv,        "-dict=" + dictionary().string(), "-artifact_prefix=" + corpus.string() + "-",
        "-timeout=60", "-malloc_limit_mb=1000",          "-print_final_stats=1"};
    arguments.insert(arguments.end(), *argv + 1, *argv + *argc);
    if (std::all_of(*argv + 1, *argv + *argc, [](const char* argument) { return *argument == '-'; })) {
        for (int number = 0; const std::string& seed : target.seeds())
            test::writeFile(corpus / ("seed-" + std::to_string(++number)), seed);
        arguments.push_back(corpus);
    }
    static std::vector<char*> pointers;
    for (std::string& argument : arguments)
        pointers.push_back(argument.data());
    *argc = static_cast<int>(pointers.size());
    *argv = pointers.data();
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    test::errorFrom([&] { target.run({data, size}); });
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    static const std::vector<std::string> words = dictionaryWords();
    std::minstd_rand random(seed);
    std::string input(data, data + size);
    if (random() % 4 == 0 || !fuzz::mutateJson(input, words, random) || input.size() > room)
        return LLVMFuzzerMutate(data, size, room);
    std::ranges::copy(input, data);
    return input.size();
}
