#include <engine/session/session.h>
#include <spdlog/spdlog.h>

#include <iostream>

int main(int argc, char** argv) {
    parlor::prepareProcess(argv);
    spdlog::set_level(spdlog::level::warn);
    parlor::Engine engine(parlor::ModelFile(argc > 1 ? argv[1] : "model.gguf"));
    parlor::Session session(engine);
    const parlor::Message question{"user", "Why is the sky blue?"};
    session.startChat({&question, 1}, {.sampling = {.temperature = 0}, .maxTokens = 60});
    for (parlor::Step step; !step.stop;)
        std::cout << (step = session.step()).text << std::flush;
}
