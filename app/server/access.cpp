#include "app/server/access.h"

#include "app/server/api_error.h"
#include "engine/base/fail.h"

#include <algorithm>

namespace parlor::server {
namespace {

std::string lowered(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return lower;
}

/// Without a port, an IPv6 address's brackets, or the prefix that maps an IPv4 address into IPv6.
std::string nameOf(std::string_view host) {
    if (host.starts_with('['))
        host = host.substr(1, host.find(']') - 1);
    else if (std::ranges::count(host, ':') == 1)
        host = host.substr(0, host.find(':'));
    return lowered(host.substr(host.starts_with("::ffff:") ? 7 : 0));
}

bool isLoopback(const std::string& name) {
    return name == "localhost" || name == "::1" ||
           (name.starts_with("127.") && name.find_first_not_of("0123456789.") == std::string::npos);
}

/// It takes as long wherever they differ.
bool isSameSecret(std::string_view given, std::string_view secret) {
    std::size_t difference = given.size() ^ secret.size();
    for (std::size_t at = 0; at < given.size(); ++at)
        difference |= static_cast<unsigned char>(given[at] ^ secret[at % secret.size()]);
    return difference == 0;
}

} // namespace

void checkAccess(const Access& access) {
    if (access.key.empty() && !isLoopback(lowered(access.address)))
        fail("Other computers could reach the address \"{}\", so it needs an API key.", access.address);
}

void checkHost(const Access& access, std::string_view host, std::string_view reachedAt) {
    const std::string name = nameOf(host);
    const auto isIt = [&](std::string_view allowed) { return nameOf(allowed) == name; };
    if (!isLoopback(name) && !isIt(reachedAt) && !isIt(access.address) && std::ranges::none_of(access.hosts, isIt))
        throw ApiError(
            403,
            fmt::format(
                "The Host \"{}\" is not among Parlor's allowed hosts. Add it in the settings, or with --allow-host.",
                host),
            "host_not_allowed");
}

void checkOrigin(const Access& access, std::string_view origin) {
    const auto allowsIt = [&](std::string_view allowed) {
        return allowed == "*" || lowered(allowed.substr(0, allowed.find_last_not_of('/') + 1)) == lowered(origin);
    };
    if (std::ranges::none_of(access.origins, allowsIt))
        throw ApiError(403,
                       fmt::format("The Origin \"{}\" is not among Parlor's allowed origins. Add all of it in the "
                                   "settings, or with --allow-origin.",
                                   origin),
                       "origin_not_allowed");
}

void checkKey(const Access& access, std::string_view authorization, std::string_view apiKey) {
    constexpr std::string_view scheme = "bearer ";
    if (access.key.empty() || isSameSecret(apiKey, access.key))
        return;
    if (lowered(authorization.substr(0, scheme.size())) != scheme ||
        !isSameSecret(authorization.substr(scheme.size()), access.key))
        throw ApiError(
            401, R"(The API key is wrong or missing. Send it as "Authorization: Bearer KEY" or "x-api-key: KEY".)",
            "invalid_api_key");
}

} // namespace parlor::server
