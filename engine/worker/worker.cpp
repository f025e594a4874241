#include "engine/worker/worker.h"

#include "engine/base/paths.h"
#include "engine/cluster/inspection.h"
#include "engine/session/engine.h"
#include "engine/worker/private_network.h"
#include "engine/worker/rank.h"

#include <iostream>

namespace parlor::worker {

std::optional<int> run(int argc, char** argv, const std::function<std::unique_ptr<Peers>()>& connect) {
    const std::string_view command = argc > 1 ? argv[1] : "";
    const std::vector<std::string> arguments(argv + std::min(argc, 2), argv + argc);
    if (command == "--lead" && !arguments.empty())
        return lead(arguments);
    if (command == "--join" && arguments.size() == 1)
        return join(std::stoul(arguments[0]));

    if (command == "--inspect" && arguments.size() == 1) {
        cluster::inspectThisHost(pathFromUtf8(arguments[0]), std::cout);
    } else if (command == "--launch" && arguments.size() > 1) {
        launch(arguments);
    } else if (command == "--serve" && arguments.empty()) {
        prepareProcess(argv);
        const std::unique_ptr<Peers> peers = connect();
        Rank(*peers).serve();
    } else {
        return std::nullopt;
    }
    return 0;
}

} // namespace parlor::worker
