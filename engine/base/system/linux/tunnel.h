#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace parlor {

/// A network interface whose packets this process carries: a TUN device. It can be made in an enclosure.
class Tunnel {
public:
    static constexpr const char* name = "parlor0";

    /// It gets this IPv4 address, and the packets for all that share its first three numbers. Throws an Error.
    explicit Tunnel(const std::string& address);
    ~Tunnel();
    Tunnel(const Tunnel&) = delete;
    Tunnel& operator=(const Tunnel&) = delete;

    int descriptor() const { return descriptor_; }

    /// The next IP packet that programs here have sent, without waiting. It lasts until the next call.
    std::optional<std::string_view> take();
    void deliver(std::string_view packet) const;

private:
    int descriptor_;
    std::string packet_;
};

/// A new network's is down.
void raiseLoopback();

} // namespace parlor
