#include "engine/cluster/survey.h"

#include "engine/base/error.h"
#include "engine/base/system/linux/child_process.h"
#include "engine/cluster/inspection.h"
#include "engine/cluster/launch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>

namespace parlor::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto pollPeriod = 20ms;
constexpr auto patience = 90s; ///< For a host's next word. A disk may have to spin up first.
constexpr int sshFailure = 255;

/// One host's `parlor-worker --inspect`.
class Inspector {
public:
    Inspector(const std::string& host, const std::string& worker, const std::string& model)
        : host_(host), worker_(worker), model_(model), process_(commandOn(host, {worker, "--inspect", model})) {}

    const std::string& host() const { return host_; }
    bool hasAnswered() const { return found_ || hasFinished(); }
    bool hasFinished() const { return status_ || silence_ > patience; }
    double fraction() const {
        return found_ ? static_cast<double>(found_->readBytes) / std::max(1.0, static_cast<double>(found_->modelBytes))
                      : 0;
    }

    /// Called once a poll period.
    void update() {
        status_ = process_.wait(0s);
        const double before = fraction();
        found_ = findInspection(process_.output());
        silence_ = fraction() > before ? 0ms : silence_ + pollPeriod;
    }

    /// Throws HostLost if there is none.
    const Inspection& inspection() const {
        if (!found_)
            reportSilence();
        return *found_;
    }

    void checkHost(const Inspection& here, bool needsTunnel) const {
        const Inspection& there = inspection();
        if (there.release != thisRelease() || there.program != here.program)
            throw HostLost(fmt::format("{} has another build of {}. Install the same build of Parlor on every host.",
                                       host_, worker_));
        if (!there.hasMpi)
            throw HostLost(fmt::format("{} has no mpirun. Install openmpi-bin there.", host_));
        if (const std::string& problem = needsTunnel ? there.tunnelProblem : there.enclosureProblem; !problem.empty())
            throw HostLost(
                fmt::format("{} is refused, because it cannot keep others away from MPI's ports. {}", host_, problem));
        checkOpened();
        if (there.modelBytes != here.modelBytes)
            reportOtherModel();
    }

    void checkModel(const Inspection& here) const {
        checkOpened();
        if (!inspection().model)
            reportSilence();
        if (here.model && inspection().model != here.model)
            reportOtherModel();
    }

private:
    void checkOpened() const {
        if (const std::string& problem = inspection().modelProblem; !problem.empty())
            throw HostLost(fmt::format("{} needs a copy of the model at the same path. {}", host_, problem));
    }

    [[noreturn]] void reportOtherModel() const {
        throw HostLost(fmt::format("{} has another model at {}. Copy this computer's there.", host_, model_));
    }

    [[noreturn]] void reportSilence() const {
        if (!status_)
            throw HostLost(fmt::format("{} did not answer in {} seconds.", host_, patience.count()));
        if (found_)
            throw HostLost(fmt::format("{} was lost while it checked its copy of the model.", host_));
        if (status_ == sshFailure)
            throw HostLost(fmt::format(
                "{0} cannot be reached by SSH with a key ({1}). “ssh {0}” must work with no question asked.", host_,
                gist(process_.output())));
        throw HostLost(fmt::format("{} cannot run {} ({}). Install parlor-worker there, at that path.", host_, worker_,
                                   gist(process_.output())));
    }

    std::string host_;
    std::string worker_;
    std::string model_;
    ChildProcess process_;
    std::optional<int> status_;
    std::optional<Inspection> found_;
    std::chrono::milliseconds silence_ = {};
};

void checkEach(const std::list<Inspector>& inspectors, const std::function<void(const Inspector&)>& check) {
    std::vector<std::string> problems;
    for (const Inspector& inspector : inspectors) {
        try {
            check(inspector);
        } catch (const HostLost& problem) {
            problems.emplace_back(problem.what());
        }
    }
    if (!problems.empty())
        throw HostLost(fmt::to_string(fmt::join(problems, "\n")));
}

} // namespace

void survey(std::vector<Share>& shares, const std::filesystem::path& worker, const std::filesystem::path& model,
            const std::function<void(double)>& onProgress, const std::stop_token& stop) {
    std::list<Inspector> inspectors;
    for (const std::string& host : machinesOf(shares))
        inspectors.emplace_back(host, worker, model);
    const auto waitUntil = [&](bool (Inspector::*condition)() const) {
        while (!std::ranges::all_of(inspectors, condition)) {
            if (stop.stop_requested())
                throw Cancelled();
            std::this_thread::sleep_for(pollPeriod);
            double least = 1;
            for (Inspector& inspector : inspectors) {
                inspector.update();
                least = std::min(least, inspector.fraction());
            }
            onProgress(least);
        }
    };

    // What is quick to find is reported before the wait for the checksums, which one machine alone does not need.
    const Inspector& local = inspectors.front();
    const bool isAlone = inspectors.size() == 1;
    waitUntil(&Inspector::hasAnswered);
    const Inspection& here = local.inspection();
    checkEach(inspectors, [&](const Inspector& each) { each.checkHost(here, !isAlone); });
    if (!isAlone) {
        waitUntil(&Inspector::hasFinished);
        checkEach(inspectors, [&](const Inspector& each) { each.checkModel(local.inspection()); });
    }
    for (Share& share : shares)
        share.freeBytes =
            std::ranges::find(inspectors, share.host, &Inspector::host)->inspection().freeBytes / share.ranksOnHost;
}

} // namespace parlor::cluster
