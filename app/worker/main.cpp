#include "app/worker/mpi_peers.h"

#include <iostream>

int main(int argc, char** argv) try {
    if (const auto status =
            parlor::worker::run(argc, argv, [] { return std::make_unique<parlor::worker::MpiPeers>(); }))
        return *status;
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "--version") {
        std::cout << "parlor-worker " PARLOR_VERSION "\n";
        return 0;
    }
    (command == "--help" ? std::cout : std::cerr)
        << "parlor-worker runs one machine's part of a model. Parlor starts it: list the hosts in its settings, or "
           "give parlor-cli --hosts FILE.\n";
    return command == "--help" ? 0 : 2;
} catch (const std::exception& error) {
    std::cerr << "parlor-worker: " << error.what() << '\n';
    return 1;
}
