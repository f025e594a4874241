#include "app/worker/rank.h"
#include "engine/cluster/inspection.h"
#include "engine/session/engine.h"

#include <iostream>

int main(int argc, char** argv) try {
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "--serve" && argc == 3) {
        parlor::prepareProcess(argv);
        parlor::worker::Rank(argv[2]).serve();
    } else if (command == "--inspect" && argc == 3) {
        std::cout << toLine(parlor::cluster::inspectThisHost(argv[2]));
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
