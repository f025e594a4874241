#include "app/worker/private_network.h"
#include "app/worker/rank.h"
#include "engine/cluster/inspection.h"
#include "engine/session/engine.h"

#include <iostream>

int main(int argc, char** argv) try {
    const std::string_view command = argc > 1 ? argv[1] : "";
    const std::vector<std::string> arguments(argv + std::min(argc, 2), argv + argc);
    if (command == "--inspect" && arguments.size() == 1) {
        parlor::cluster::inspectThisHost(arguments[0], std::cout);
    } else if (command == "--lead" && !arguments.empty()) {
        return parlor::worker::lead(arguments);
    } else if (command == "--join" && arguments.size() == 1) {
        return parlor::worker::join(std::stoul(arguments[0]));
    } else if (command == "--launch" && arguments.size() > 1) {
        parlor::worker::launch(arguments);
    } else if (command == "--serve" && arguments.empty()) {
        parlor::prepareProcess(argv);
        parlor::worker::Rank().serve();
    } else if (command == "--version") {
        std::cout << "parlor-worker " PARLOR_VERSION "\n";
    } else {
        (command == "--help" ? std::cout : std::cerr)
            << "parlor-worker runs one machine's part of a model. Parlor starts it: list the hosts in its settings, or "
               "give parlor-cli --hosts FILE.\n";
        return command == "--help" ? 0 : 2;
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "parlor-worker: " << error.what() << '\n';
    return 1;
}
