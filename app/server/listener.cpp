#include "app/server/listener.h"

#include "app/server/request_limits.h"
#include "engine/base/fail.h"

namespace parlor::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int secondsOfSilence = 10;
constexpr int secondsForSlowReader = 60;

/// A stream that fails once more has been read from it than is allowed, or for too long.
class LimitedStream : public httplib::Stream {
public:
    explicit LimitedStream(httplib::Stream& stream) : stream_(stream) {}

    /// Call it once the headers have been read.
    void allow(std::size_t bytes) {
        allowed_ = bytes;
        part_ = Part::Body;
    }

    ssize_t read(char* data, std::size_t size) override {
        if (part_ == Part::Body)
            return readAllowed(data, size);
        // The library URL-decodes a header's value, which would spoil a key. So it is given "%25" for each "%".
        if (!escape_.empty()) {
            *data = escape_.front();
            escape_.remove_prefix(1);
            return 1;
        }
        const ssize_t count = readAllowed(data, 1);
        if (count == 1 && *data == '\n')
            part_ = Part::Headers;
        if (count == 1 && *data == '%' && part_ == Part::Headers)
            escape_ = "25";
        return count;
    }

    ssize_t write(const char* data, std::size_t size) override { return stream_.write(data, size); }
    bool is_readable() const override { return stream_.is_readable(); }
    bool is_writable() const override { return stream_.is_writable(); }
    void get_remote_ip_and_port(std::string& ip, int& port) const override { stream_.get_remote_ip_and_port(ip, port); }
    void get_local_ip_and_port(std::string& ip, int& port) const override { stream_.get_local_ip_and_port(ip, port); }
    socket_t socket() const override { return stream_.socket(); }

private:
    enum class Part { FirstLine, Headers, Body };

    ssize_t readAllowed(char* data, std::size_t size) {
        if (allowed_ == 0 || Clock::now() > deadline_)
            return -1;
        const ssize_t count = stream_.read(data, std::min(size, allowed_));
        allowed_ -= std::max<ssize_t>(count, 0);
        return count;
    }

    httplib::Stream& stream_;
    Part part_ = Part::FirstLine;
    std::string_view escape_;
    std::size_t allowed_ = limits::headerBytes;
    Clock::time_point deadline_ = Clock::now() + std::chrono::seconds(limits::secondsToSend);
};

thread_local const httplib::Stream* currentStream = nullptr;

/// Closing with unread bytes resets the connection, and a client that is still sending then never sees the response.
void readToEnd(LimitedStream& stream) {
    shutdown(stream.socket(), SHUT_WR);
    stream.allow(SIZE_MAX);
    for (std::array<char, 16384> ignored{}; stream.read(ignored.data(), ignored.size()) > 0;) {
    }
}

} // namespace

Listener::Listener(std::size_t threads) {
    new_task_queue = [threads] { return new httplib::ThreadPool(threads); };
    set_tcp_nodelay(true);
    // In place of SO_REUSEPORT, with which a second program would share the port and get half the requests.
    set_socket_options([](socket_t socket) {
        const int on = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
}

Listener::~Listener() {
    // stop() does nothing until the accepting thread has got going.
    const socket_t listening = svr_sock_.exchange(INVALID_SOCKET);
    shutdown(listening, SHUT_RDWR);
    {
        const std::lock_guard lock(mutex_);
        for (const socket_t connection : connections_)
            shutdown(connection, SHUT_RDWR);
    }
    if (accepter_.joinable())
        accepter_.join();
    close(listening);
}

int Listener::open(const std::string& address, int port) {
    errno = 0;
    const int bound = port == 0 ? bind_to_any_port(address) : bind_to_port(address, port) ? port : -1;
    if (bound < 0)
        fail("Cannot listen on {}, port {}: {}.", address, port,
             errno == EADDRINUSE ? "another program is using that port"
             : errno == EACCES   ? "that port is for the system"
                                 : "that is not an address of this computer");
    // The library's backlog of five would make a burst of clients wait a second.
    ::listen(svr_sock_, SOMAXCONN);
    accepter_ = std::thread([this] { listen_after_bind(); });
    return bound;
}

bool Listener::hasClientLeft() {
    return !currentStream->is_writable();
}

bool Listener::process_and_close_socket(socket_t socket) {
    const auto answer = [this](httplib::Stream& raw) {
        LimitedStream stream(raw);
        currentStream = &stream;
        bool isClosed = false;
        const auto prepare = [&](httplib::Request& request) {
            // Room for the framing of chunks. The handler limits the body itself.
            stream.allow(2 * limits::bodyBytes);
            // Whatever these say, a body is JSON and a response is whole and plain.
            request.ranges.clear();
            request.headers.erase("Content-Type");
            request.headers.erase("Accept-Encoding");
        };
#ifdef PARLOR_HTTPLIB_TAKES_ADDRESSES
        std::string remote;
        std::string local;
        int remotePort = 0;
        int localPort = 0;
        stream.get_remote_ip_and_port(remote, remotePort);
        stream.get_local_ip_and_port(local, localPort);
        process_request(stream, remote, remotePort, local, localPort, true, isClosed, prepare);
#else
        process_request(stream, true, isClosed, prepare);
#endif
        currentStream = nullptr;
        readToEnd(stream);
        return true;
    };

    std::unique_lock lock(mutex_);
    if (svr_sock_ != INVALID_SOCKET) {
        connections_.insert(socket);
        lock.unlock();
        httplib::detail::process_client_socket(socket, secondsOfSilence, 0, secondsForSlowReader, 0, answer);
        lock.lock();
        connections_.erase(socket);
    }
    return close(socket) == 0;
}

} // namespace parlor::server
