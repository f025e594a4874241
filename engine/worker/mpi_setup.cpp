#include "engine/worker/mpi_setup.h"

#include "engine/base/paths.h"
#include "engine/base/system/linux/enclosure.h"
#include "engine/base/system/linux/surroundings.h"
#include "engine/base/system/process.h"
#include "engine/cluster/launch.h"

#include <fmt/ranges.h>

namespace parlor::worker {
namespace {

/// A path to this program with no space or colon, at which Open MPI would split it.
std::string plainPath() {
    return fmt::format("{}/parlor-worker", enclosedFolder);
}

} // namespace

void prepareForMpi() {
    create_symlink(thisProgram(), pathFromUtf8(plainPath()));
    // A batch system's variables would have mpirun ask it for hosts.
    for (const char* prefix : {"OMPI_MCA_", "PRTE_MCA_", "PMIX_", "SLURM_", "PBS_", "SGE_"})
        unsetVariables(prefix);
    for (const char* name : {"HOME", "TMPDIR", "OMPI_MCA_btl_vader_backing_directory"})
        setVariable(name, enclosedFolder);
    setVariable("OMPI_MCA_mca_base_param_files", "none");
    // Only shared memory and TCP, since InfiniBand and its like would pass the enclosure by.
    setVariable("OMPI_MCA_pml", "ob1");
    setVariable("OMPI_MCA_btl", "self,vader,tcp");
    setVariable("OMPI_MCA_osc", "^ucx");
    // A rank aborts when its connection to a lost one breaks. Unless it lingers, mpirun may blame it for the loss.
    setVariable("OMPI_MCA_opal_abort_delay", "2");
}

std::vector<std::string> mpirunCommand(const std::vector<std::string>& addresses) {
    std::vector<std::string> command{toUtf8(cluster::requireProgram("mpirun", "openmpi-bin"))};
    // Without --bind-to none, a rank would have one core.
    command.insert(command.end(), {"--allow-run-as-root", "--oversubscribe", "--bind-to", "none"});
    const auto set = [&](const char* name, const std::string& value) {
        command.insert(command.end(), {"--mca", name, value});
    };
    set("plm_rsh_agent", plainPath() + " --launch");
    set("plm_rsh_no_tree_spawn", "1");     // Only this machine has connections to the others.
    set("odls_base_sigkill_timeout", "0"); // A rank has nothing to save.
    // Mapping by seq numbers the ranks in the list's order. The alternative, a command for each rank, crashes Open MPI
    // 5.0.7.
    command.insert(command.end(), {"--map-by", "seq", "--host", fmt::to_string(fmt::join(addresses, ",")), "-n",
                                   std::to_string(addresses.size())});
    command.insert(command.end(), {"--wdir", "/", toUtf8(thisProgram()), "--serve"});
    return command;
}

} // namespace parlor::worker
