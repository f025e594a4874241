#include "app/tools/mcp/event_stream.h"
#include "app/tools/mcp/support.h"
#include "app/tools/mcp/transport.h"

#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QPointer>
#include <QTimer>

namespace parlor::app::mcp {
namespace {

constexpr int mostRedirects = 5;
constexpr std::size_t mostExchanges = 256;

/// Qt sends a request again if its connection drops, and a tool would then run twice. This body cannot be read again.
class OneTimeBody final : public QIODevice {
public:
    explicit OneTimeBody(QByteArray bytes) : bytes_(std::move(bytes)) { open(ReadOnly | Unbuffered); }

    bool isSequential() const override { return true; }
    qint64 bytesAvailable() const override { return bytes_.size() - done_; }
    bool reset() override { return done_ == 0; }

private:
    qint64 readData(char* to, qint64 most) override {
        const qint64 count = std::min(most, bytesAvailable());
        std::copy_n(bytes_.constData() + done_, count, to);
        done_ += count;
        return count > 0 ? count : -1;
    }
    qint64 writeData(const char* /*from*/, qint64 /*count*/) override { return -1; }

    QByteArray bytes_;
    qint64 done_ = 0;
};

/// A message and what comes back for it, which may take several HTTP requests.
struct Exchange {
    Outgoing message; ///< Without a body, this is a GET for a stream.
    QPointer<QNetworkReply> reply = nullptr;
    EventStream events = {};
    QByteArray body = {};
    int redirects = 0;
    QString refusal = {}; ///< Of the handshake, while a GET finds out whether the server has the old transport.
};

int statusOf(const QNetworkReply& reply) {
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

bool isEventStream(const QNetworkReply& reply) {
    return statusOf(reply) == 200 && reply.rawHeader("Content-Type").toLower().startsWith("text/event-stream");
}

class HttpTransport final : public Transport {
public:
    HttpTransport(const Entry& entry, Listener& listener, QObject* owner)
        : Transport(listener, owner), url_(entry.url), headers_(entry.headers) {}

    ~HttpTransport() override {
        for (QNetworkReply* reply : network_.findChildren<QNetworkReply*>())
            reply->disconnect(this);
    }

    void send(const Outgoing& message) override {
        if (exchanges_.size() >= mostExchanges)
            return listener_->close(Text::tr("It does not read what it is sent."));
        const auto exchange = std::make_shared<Exchange>(Exchange{message});
        exchanges_.push_back(exchange);
        // On a connection of its own, it could overtake the handshake's last message.
        if (isConfirming_)
            return;
        isConfirming_ = message.method == "notifications/initialized";
        open(exchange, !message.body.isEmpty());
    }

    bool abandon(int id) override {
        for (const auto& exchange : std::vector(exchanges_))
            if (exchange->message.id == id)
                drop(exchange);
        return true;
    }

    void beginSession(const QByteArray& revision, const Outgoing& confirmation) override {
        revision_ = revision;
        send(confirmation);
        send({});
    }

private:
    using Shared = std::shared_ptr<Exchange>;

    /// Notifications are left to arrive, since one may be a cancellation.
    void takeLeave() override {
        for (const auto& exchange : std::vector(exchanges_))
            if (exchange->message.id != 0 || exchange->message.body.isEmpty())
                drop(exchange);
        QTimer::singleShot(std::chrono::seconds(2), this, &QObject::deleteLater);
        if (exchanges_.empty())
            endSession();
    }

    void endSession() {
        if (session_.isEmpty())
            return deleteLater();
        connect(network_.deleteResource(requestWith({})), &QNetworkReply::finished, this, &QObject::deleteLater);
    }

    QNetworkRequest requestWith(const Headers& extra) const {
        QNetworkRequest request(url_);
        request.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
        request.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
        request.setRawHeader("User-Agent", "Parlor/" PARLOR_VERSION);
        for (auto header = headers_.cbegin(); header != headers_.cend(); ++header)
            request.setRawHeader(header.key().toUtf8(), header->toUtf8());
        request.setRawHeader("Accept", "application/json, text/event-stream");
        request.setRawHeader("Accept-Encoding", "identity");
        // A kept connection may be closing just as a call goes out, and that could not be sent again.
        request.setRawHeader("Connection", "close");
        if (!session_.isEmpty())
            request.setRawHeader("Mcp-Session-Id", session_);
        if (!revision_.isEmpty())
            request.setRawHeader("MCP-Protocol-Version", revision_);
        for (auto header = extra.cbegin(); header != extra.cend(); ++header)
            request.setRawHeader(header.key(), header.value());
        return request;
    }

    void open(const Shared& exchange, bool posts) {
        QNetworkRequest request = requestWith(exchange->message.headers);
        if (posts) {
            request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
            request.setHeader(QNetworkRequest::ContentLengthHeader, exchange->message.body.size());
            request.setAttribute(QNetworkRequest::DoNotBufferUploadDataAttribute, true);
            auto* body = new OneTimeBody(exchange->message.body);
            exchange->reply = network_.post(request, body);
            body->setParent(exchange->reply);
        } else {
            if (!exchange->events.lastId.isEmpty())
                request.setRawHeader("Last-Event-ID", exchange->events.lastId);
            exchange->reply = network_.get(request);
        }
        exchange->events = {};
        exchange->body.clear();
        // Qt starts a POST from the event loop, and forgets a limit that was set before.
        QNetworkReply* reply = exchange->reply;
        QMetaObject::invokeMethod(reply, [reply] { reply->setReadBufferSize(megabyte / 4); }, Qt::QueuedConnection);
        connect(exchange->reply, &QNetworkReply::readyRead, this, [this, exchange] { advance(exchange, false); });
        connect(exchange->reply, &QNetworkReply::finished, this, [this, exchange] { advance(exchange, true); });
    }

    bool isOpen(const Shared& exchange) const { return std::ranges::count(exchanges_, exchange) > 0; }

    void closeReply(const Shared& exchange) {
        if (QNetworkReply* reply = std::exchange(exchange->reply, nullptr)) {
            reply->disconnect(this);
            // Not from within one of its own signals.
            QMetaObject::invokeMethod(reply, &QNetworkReply::abort, Qt::QueuedConnection);
            reply->deleteLater();
        }
    }

    void drop(const Shared& exchange) {
        closeReply(exchange);
        std::erase(exchanges_, exchange);
        if (exchange->message.method != "notifications/initialized" || !std::exchange(isConfirming_, false))
            return;
        for (const Shared& held : exchanges_)
            if (held->reply == nullptr)
                open(held, !held->message.body.isEmpty());
    }

    void advance(const Shared& exchange, bool isFinished) {
        if (listener_ == nullptr) {
            drop(exchange);
            return exchanges_.empty() ? endSession() : void();
        }
        try {
            read(exchange);
            if (isFinished && isOpen(exchange))
                conclude(exchange);
        } catch (const Error& error) {
            drop(exchange);
            if (listener_ != nullptr)
                listener_->failRequest(exchange->message.id, QString::fromUtf8(error.what()));
        }
    }

    void read(const Shared& exchange) {
        QNetworkReply& reply = *exchange->reply;
        if (exchange->message.method == "initialize" && statusOf(reply) == 200)
            session_ = reply.rawHeader("Mcp-Session-Id");
        const QByteArray bytes = reply.isOpen() ? reply.readAll() : QByteArray();
        if (!isEventStream(reply)) {
            exchange->body += bytes;
            if (exchange->body.size() > mostMessageBytes)
                refuse(messageTooLarge());
            return;
        }
        for (const EventStream::Event& event : exchange->events.read(bytes)) {
            if (event.type == "endpoint")
                refuse(Text::tr("It has the old HTTP+SSE transport, and Parlor needs Streamable HTTP. Many servers "
                                "have that at an address that ends in /mcp."));
            if (!exchange->refusal.isEmpty())
                refuse(exchange->refusal);
            if (listener_ != nullptr && (event.type.isEmpty() || event.type == "message"))
                listener_->receive(parseJson(Text::tr("Its message"), event.data));
        }
    }

    /// A request that has had its answer is not harmed by the failure that this ends in.
    void conclude(const Shared& exchange) {
        const QNetworkReply& reply = *exchange->reply;
        const int status = statusOf(reply);
        if (!exchange->refusal.isEmpty())
            refuse(exchange->refusal);
        if (status == 0)
            refuse(Text::tr("The connection to %1 failed: %2.").arg(originOf(url_), connectionFault(reply)));
        if (status / 100 == 3)
            return follow(exchange);
        if (status == 401)
            refuse(Text::tr("It demands a sign-in (HTTP 401). Parlor cannot sign in through OAuth yet. If the server "
                            "takes a token, give a valid one in \"headers\", as \"Authorization\": \"Bearer …\"."));
        if (status == 404 && !session_.isEmpty() && exchange->message.id != 0) {
            session_.clear();
            return listener_->close(Text::tr("It has ended the session."));
        }
        if (isEventStream(reply))
            return resume(exchange);
        if (status / 100 != 2)
            return reportRefusal(exchange, status);
        if (exchange->message.id != 0)
            listener_->receive(parseJson(Text::tr("Its answer"), exchange->body));
        refuse(Text::tr("Its answer is not MCP."));
    }

    static QString connectionFault(const QNetworkReply& reply) {
        return reply.error() == QNetworkReply::ContentReSendError ? Text::tr("It was closed with no answer")
                                                                  : reply.errorString();
    }

    /// Qt would take the headers along to another host.
    void follow(const Shared& exchange) {
        const QUrl target = url_.resolved(QUrl::fromEncoded(exchange->reply->rawHeader("Location")));
        const bool posts = exchange->reply->operation() == QNetworkAccessManager::PostOperation;
        const int status = statusOf(*exchange->reply);
        if (originOf(target) != originOf(url_))
            refuse(Text::tr("It redirects to %1. If you trust that address, give it as the \"url\".")
                       .arg(originOf(target) + target.path().left(100)));
        // Only these two say that the request has not been carried out.
        if ((status != 307 && status != 308) || ++exchange->redirects > mostRedirects)
            refuse(Text::tr("It redirects in a way that cannot be followed (HTTP %1).").arg(status));
        url_ = target;
        closeReply(exchange);
        open(exchange, posts);
    }

    /// In the revisions with sessions, a server may close a stream and go on with it in a later GET.
    void resume(const Shared& exchange) {
        if (revision_.isEmpty() || exchange->events.lastId.isEmpty())
            refuse(Text::tr("It closed the connection with no answer."));
        closeReply(exchange);
        QTimer::singleShot(exchange->events.retry, this, [this, exchange] {
            if (isOpen(exchange))
                open(exchange, false);
        });
    }

    void reportRefusal(const Shared& exchange, int status) {
        const QString refusal = Text::tr("It answered with HTTP %1. Check its \"url\" and \"headers\".").arg(status);
        if (exchange->body.contains("\"jsonrpc\"") && exchange->message.id != 0) {
            Json answer = parseJson(Text::tr("Its answer"), exchange->body);
            if (memberOf(answer, "error").is_object()) {
                answer["id"] = exchange->message.id;
                listener_->receive(std::move(answer));
            }
        } else if (exchange->message.method == "initialize" && (status == 400 || status == 404 || status == 405)) {
            exchange->refusal = refusal;
            closeReply(exchange);
            return open(exchange, false);
        }
        refuse(refusal);
    }

    QUrl url_;
    QMap<QString, QString> headers_;
    QByteArray session_;
    QByteArray revision_; ///< Of a session.
    bool isConfirming_ = false;
    QNetworkAccessManager network_;
    std::vector<Shared> exchanges_;
};

} // namespace

Transport* openHttp(const Entry& entry, Transport::Listener& listener, QObject* owner) {
    return new HttpTransport(entry, listener, owner);
}

} // namespace parlor::app::mcp
