#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>

namespace parlor::server {

/// Thrown out of a Connection whose client can no longer be answered.
class ClientLeft : public std::exception {};

/// One HTTP request and its response. Each call waits for the client, within the limits on size and time.
class Connection {
public:
    struct RequestLine {
        std::string method;
        std::string path; ///< Decoded, and without its query.
    };

    virtual ~Connection() = default;

    /// Reads the headers too. It and readBody() throw an ApiError if the request is malformed or over a limit.
    virtual RequestLine readHead() = 0;
    virtual std::optional<std::string> header(const char* name) const = 0;
    /// The address of this computer that the client has reached.
    virtual std::string localAddress() const = 0;
    virtual std::string readBody() = 0;

    virtual void setHeader(const char* name, const std::string& value) = 0;
    virtual void respond(int status, std::string body) = 0;

    /// In place of respond(), for a 200 whose body is sent as it is made. Its client can tell if it was never ended.
    virtual void beginStream() = 0;
    virtual void stream(std::string_view text) = 0;
    virtual void endStream() = 0;

    /// Throws ClientLeft if it has. Every client seems to have left once the Listener is being destroyed.
    virtual void checkClient() = 0;
};

} // namespace parlor::server
