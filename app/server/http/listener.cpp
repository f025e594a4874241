// The only file that knows the HTTP library, which is Boost.Beast over Asio's sockets.

#include "app/server/http/listener.h"

#include "app/server/http/body_encoding.h"
#include "app/server/request_limits.h"
#include "engine/base/fail.h"
#include "engine/base/system/process.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <charconv>
#include <mutex>
#include <sstream>
#include <thread>

namespace parlor::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;
using Resolver = asio::ip::basic_resolver<Tcp, asio::io_context::executor_type>;
using ErrorCode = boost::system::error_code;
using Time = std::chrono::steady_clock::time_point;

Time secondsFromNow(int seconds) {
    return std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
}

std::string pathOf(std::string_view target) {
    target = target.substr(0, target.find_first_of("?#"));
    std::string path;
    while (!target.empty()) {
        unsigned char byte = 0;
        const bool isEscape = target.size() >= 3 && target.front() == '%' &&
                              std::from_chars(target.data() + 1, target.data() + 3, byte, 16).ptr == target.data() + 3;
        path += isEscape ? static_cast<char>(byte) : target.front();
        target.remove_prefix(isEscape ? 3 : 1);
    }
    return path;
}

/// A socket whose calls wait until a deadline, or until its thread is asked to stop. Only Asio's asynchronous calls can
/// be cut short, so it has an event loop of its own, which runs while a call waits.
class TimedSocket {
public:
    explicit TimedSocket(const std::stop_token& stop)
        : closer_(stop, [this] { asio::post(loop_, [this] { socket_.close(); }); }) {}

    Socket& socket() { return socket_; }
    const Socket& socket() const { return socket_; }

    /// The error is operation_aborted if nothing came in time.
    std::size_t receive(asio::mutable_buffer space, Time deadline, ErrorCode& error) {
        socket_.async_read_some(space, Completion{result_});
        return await(deadline, error);
    }

    void send(std::string_view bytes) {
        for (ErrorCode error; !bytes.empty();) {
            socket_.async_write_some(asio::buffer(bytes), Completion{result_});
            bytes.remove_prefix(await(secondsFromNow(limits::secondsForSlowReader), error));
            if (error)
                throw ClientLeft();
        }
    }

private:
    struct Result {
        ErrorCode error;
        std::size_t bytes = 0;
    };
    struct Completion {
        Result& result;
        void operator()(ErrorCode error, std::size_t bytes) const { result = {error, bytes}; }
    };

    std::size_t await(Time deadline, ErrorCode& error) {
        loop_.restart();
        loop_.run_until(deadline);
        if (!loop_.stopped()) {
            error = socket_.cancel(error);
            loop_.run();
        }
        error = result_.error;
        return result_.bytes;
    }

    asio::io_context loop_;
    Socket socket_{loop_};
    Result result_;
    std::stop_callback<std::function<void()>> closer_;
};

class BeastConnection final : public Connection {
public:
    explicit BeastConnection(TimedSocket& client) : client_(client) {
        parser_.header_limit(limits::headerBytes);
        // A body's size is judged only once its request has been admitted.
        parser_.body_limit(UINT64_MAX);
        response_.keep_alive(false);
    }

    RequestLine readHead() override {
        if (parse(&Parser::is_header_done, limits::headerBytes)) {
            if (unparsed_.size() == 0 && !parser_.got_some())
                throw ClientLeft();
            throw ApiError(400, "The request is not valid HTTP, or its headers are too long or too slow.");
        }
        const std::string target(request().target());
        return {std::string(request().method_string()), pathOf(target)};
    }

    std::optional<std::string> header(const char* name) const override {
        const auto field = request().find(name);
        return field == request().end() ? std::nullopt : std::optional(std::string(field->value()));
    }

    std::string localAddress() const override { return client_.socket().local_endpoint().address().to_string(); }

    std::string readBody() override {
        if (parser_.content_length().value_or(0) > limits::bodyBytes)
            throw bodyTooLarge();
        if (boost::beast::iequals(request()[http::field::expect], "100-continue"))
            client_.send("HTTP/1.1 100 Continue\r\n\r\n");
        parser_.body_limit(limits::bodyBytes);
        // Twice the limit leaves room for the framing of chunks.
        const ErrorCode error = parse(&Parser::is_done, 2 * limits::bodyBytes);
        if (error == http::error::body_limit)
            throw bodyTooLarge();
        if (error)
            throw ApiError(400, "The body did not arrive whole.");
        return decodeBody(std::move(parser_.get().body()), header("Content-Encoding").value_or(""));
    }

    void setHeader(const char* name, const std::string& value) override { response_.set(name, value); }

    void respond(int status, std::string body) override {
        // A failure in mid-stream can only be shown by leaving the stream without its end.
        if (isStreaming_)
            return;
        response_.result(status);
        if (!body.empty())
            response_.content_length(body.size());
        sendHead();
        if (request().method() != http::verb::head)
            client_.send(body);
    }

    void beginStream() override {
        isStreaming_ = true;
        // HTTP/1.0 has no chunks.
        response_.chunked(request().version() > 10);
        sendHead();
    }

    void stream(std::string_view text) override {
        if (!text.empty())
            sendChunk(text);
    }

    void endStream() override { sendChunk({}); }

    void checkClient() override {
        if (const ErrorCode error = discard(Time()); error && error != asio::error::operation_aborted)
            throw ClientLeft();
    }

    /// Closing with unread bytes resets the connection, and a client that is still sending would lose its response.
    void finish() {
        ErrorCode error;
        error = client_.socket().shutdown(Socket::shutdown_send, error);
        while (!error && std::chrono::steady_clock::now() < deadline_)
            error = discard(patience());
    }

private:
    using Parser = http::request_parser<http::string_body>;
    static constexpr std::size_t readBytes = 16 << 10;

    const Parser::value_type& request() const { return parser_.get(); }
    Time patience() const { return std::min(deadline_, secondsFromNow(limits::secondsOfSilence)); }

    /// Feeds the parser until it has come as far as `isDone` asks, with at most `allowance` more bytes.
    ErrorCode parse(bool (Parser::*isDone)() const, std::size_t allowance) {
        for (ErrorCode error; !(parser_.*isDone)();) {
            if (unparsed_.size() == 0 || error == http::error::need_more) {
                if (allowance == 0 || std::chrono::steady_clock::now() > deadline_)
                    return http::error::partial_message;
                const auto count =
                    client_.receive(unparsed_.prepare(std::min(allowance, readBytes)), patience(), error);
                if (error)
                    return error;
                unparsed_.commit(count);
                allowance -= count;
            }
            unparsed_.consume(parser_.put(unparsed_.data(), error));
            if (error && error != http::error::need_more)
                return error;
        }
        return {};
    }

    ErrorCode discard(Time deadline) {
        ErrorCode error;
        client_.receive(unparsed_.prepare(readBytes), deadline, error);
        return error;
    }

    void sendHead() {
        std::ostringstream text;
        text << response_.base();
        client_.send(text.view());
    }

    void sendChunk(std::string_view text) {
        client_.send(response_.chunked() ? fmt::format("{:x}\r\n{}\r\n", text.size(), text) : std::string(text));
    }

    TimedSocket& client_;
    const Time deadline_ = secondsFromNow(limits::secondsToSend);
    boost::beast::flat_buffer unparsed_;
    Parser parser_;
    http::response<http::string_body> response_;
    bool isStreaming_ = false;
};

} // namespace

class Listener::Acceptor {
public:
    Acceptor(const std::string& address, int port, std::size_t threads, Handler handler)
        : handler_(std::move(handler)) {
        listen(address, port);
        try {
            for (std::size_t count = 0; count < threads; ++count)
                threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
        } catch (const std::exception&) {
            stopAll();
            throw;
        }
    }

    ~Acceptor() { stopAll(); }

    int port() const { return port_; }

private:
    /// Before any is joined, since one may be waiting for another's turn to end.
    void stopAll() {
        for (std::jthread& thread : threads_)
            thread.request_stop();
    }

    void listen(const std::string& address, int port) {
        ErrorCode error;
        // A name such as localhost may also stand for an address that this computer does not have.
        for (const auto& found : Resolver(loop_).resolve(address, std::to_string(port), Resolver::passive, error)) {
            error = listenOn(found.endpoint());
            if (!error || error == asio::error::address_in_use)
                break;
        }
        if (error)
            fail("Cannot listen on {}, port {}: {}.", address, port,
                 error == asio::error::address_in_use  ? "another program is using that port"
                 : error == asio::error::access_denied ? "that port is for the system"
                                                       : "that is not an address of this computer");
        port_ = socket_.local_endpoint().port();
    }

    ErrorCode listenOn(const Tcp::endpoint& endpoint) try {
        socket_.close();
        socket_.open(endpoint.protocol());
        keepFromChildren(socket_.native_handle());
        allowRecentPort(socket_.native_handle());
        if (endpoint.address().is_v6())
            socket_.set_option(asio::ip::v6_only(false));
        socket_.bind(endpoint);
        socket_.listen();
        return {};
    } catch (const boost::system::system_error& error) {
        return error.code();
    }

    void work(const std::stop_token& stop) {
        while (const std::unique_ptr<TimedSocket> client = accept(stop)) {
            try {
                client->socket().set_option(Tcp::no_delay(true));
                BeastConnection connection(*client);
                handler_(connection);
                connection.finish();
            } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): there is nobody left to tell.
            }
        }
    }

    /// Null once the thread is asked to stop. The free threads take turns at it.
    std::unique_ptr<TimedSocket> accept(const std::stop_token& stop) {
        const std::lock_guard turn(mutex_);
        const std::stop_callback closer(stop, [this] { asio::post(loop_, [this] { socket_.close(); }); });
        while (!stop.stop_requested()) {
            try {
                auto client = std::make_unique<TimedSocket>(stop);
                socket_.async_accept(client->socket(), [](ErrorCode) {});
                loop_.restart();
                loop_.run();
                if (client->socket().is_open()) {
                    keepFromChildren(client->socket().native_handle());
                    return client;
                }
            } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it is tried again.
            }
            // The process may be out of descriptors, until a client has been answered.
            if (!stop.stop_requested())
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        return nullptr;
    }

    const Handler handler_;
    asio::io_context loop_;
    asio::basic_socket_acceptor<Tcp, asio::io_context::executor_type> socket_{loop_};
    int port_ = 0;
    std::mutex mutex_;
    std::vector<std::jthread> threads_; ///< Last, so that they end first.
};

Listener::Listener(const std::string& address, int port, std::size_t threads, Handler handler)
    : acceptor_(std::make_unique<Acceptor>(address, port, threads, std::move(handler))) {}

Listener::~Listener() = default;

int Listener::port() const {
    return acceptor_->port();
}

} // namespace parlor::server
