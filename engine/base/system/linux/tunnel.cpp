#include "engine/base/system/linux/tunnel.h"

#include "engine/base/fail.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace parlor {
namespace {

/// The most that IP allows, since a packet's cost is mostly in its system calls.
constexpr int packetBytes = 65535;

ifreq requestFor(std::string_view interface) {
    ifreq request{};
    interface.copy(request.ifr_name, IFNAMSIZ - 1);
    return request;
}

void configure(unsigned long setting, ifreq request) {
    const int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const int error = ioctl(handle, setting, &request) == 0 ? 0 : errno;
    close(handle);
    if (error != 0)
        fail("The private interface {} cannot be set up: {}.", static_cast<const char*>(request.ifr_name),
             std::generic_category().message(error));
}

void setAddress(unsigned long setting, const std::string& address) {
    sockaddr_in value{};
    value.sin_family = AF_INET;
    inet_pton(AF_INET, address.c_str(), &value.sin_addr);
    ifreq request = requestFor(Tunnel::name);
    std::memcpy(&request.ifr_addr, &value, sizeof value);
    configure(setting, request);
}

void raiseInterface(std::string_view interface) {
    ifreq request = requestFor(interface);
    request.ifr_flags = IFF_UP;
    configure(SIOCSIFFLAGS, request);
}

} // namespace

Tunnel::Tunnel(const std::string& address)
    : descriptor_(open("/dev/net/tun", O_RDWR | O_CLOEXEC | O_NONBLOCK)), packet_(packetBytes, '\0') {
    try {
        ifreq request = requestFor(name);
        request.ifr_flags = IFF_TUN | IFF_NO_PI;
        if (descriptor_ < 0 || ioctl(descriptor_, TUNSETIFF, &request) != 0)
            fail("Its /dev/net/tun cannot be used ({}). That needs the kernel's module tun, and the mode 0666.",
                 std::generic_category().message(errno));
        request.ifr_mtu = packetBytes;
        configure(SIOCSIFMTU, request);
        setAddress(SIOCSIFADDR, address);
        setAddress(SIOCSIFNETMASK, "255.255.255.0");
        raiseInterface(name);
    } catch (const Error&) {
        close(descriptor_);
        throw;
    }
}

Tunnel::~Tunnel() {
    close(descriptor_);
}

std::optional<std::string_view> Tunnel::take() {
    const ssize_t size = read(descriptor_, packet_.data(), packet_.size());
    return size > 0 ? std::optional(std::string_view(packet_.data(), size)) : std::nullopt;
}

void Tunnel::deliver(std::string_view packet) const {
    // As on any network, a packet that is refused is lost, and TCP sends it again.
    [[maybe_unused]] const ssize_t written = write(descriptor_, packet.data(), packet.size());
}

void raiseLoopback() {
    raiseInterface("lo");
}

} // namespace parlor
