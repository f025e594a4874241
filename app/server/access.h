#pragma once

#include <string>
#include <vector>

namespace parlor::server {

/// Where the API listens, and whom it answers.
struct Access {
    static constexpr int usualPort = 8080;

    std::string address = "127.0.0.1";
    int port = usualPort; ///< 0 is any free one.
    std::string key = {};
    std::vector<std::string> origins = {}; ///< Web pages that may use it, such as "https://example.org"; "*" is all.
    std::vector<std::string> hosts = {};   ///< Names that it may be reached by, besides its address and localhost.

    bool operator==(const Access&) const = default;
};

/// Throws an Error unless the address is loopback or there is a key.
void checkAccess(const Access& access);

/// Each of these takes a request's header, and throws the ApiError that turns the request away.

/// A page whose own name has been pointed at this computer counts as the same origin, but it sends that name as Host.
/// `reachedAt` is the address that the connection came in on.
void checkHost(const Access& access, std::string_view host, std::string_view reachedAt);
void checkOrigin(const Access& access, std::string_view origin);
/// Anthropic's clients send it bare, as `apiKey`. Either header will do.
void checkKey(const Access& access, std::string_view authorization, std::string_view apiKey);

} // namespace parlor::server
