#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

/// All that parlor-worker does but its calls to MPI, which the engine does not link.
namespace parlor::worker {

/// The workers that share a model, numbered from 0. No call waits, and transfers move only during calls.
class Peers {
public:
    /// Each keeps its order, and a beat never waits behind a batch.
    enum Channel { Work, Beats };

    virtual ~Peers() = default;

    virtual std::size_t rank() const = 0;
    virtual std::size_t size() const = 0;

    virtual void send(std::size_t to, Channel channel, std::string bytes) = 0;
    virtual std::optional<std::string> receive(Channel channel) = 0;
    /// Whether work is on its way in or out.
    virtual bool isTransferring() = 0;
};

/// Carries out a command line that an Engine or mpirun has started the worker with, and returns the exit status; or
/// nothing for any other command line. `connect` is called only in a process that runs layers.
std::optional<int> run(int argc, char** argv, const std::function<std::unique_ptr<Peers>()>& connect);

} // namespace parlor::worker
