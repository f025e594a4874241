#pragma once

#include "app/tools/mcp/entry.h"

#include <QObject>

namespace parlor::app::mcp {

using Headers = QMap<QByteArray, QByteArray>;

struct Outgoing {
    QByteArray body;      ///< One line of JSON.
    QByteArray method;    ///< Empty for an answer to the server.
    int id = 0;           ///< Of a request.
    Headers headers = {}; ///< For HTTP.
};

/// Carries JSON-RPC messages to a server and back. Causes are sentences that call the server "It".
class Transport : public QObject {
public:
    class Listener {
    public:
        virtual ~Listener() = default;
        /// A message, or a batch of them.
        virtual void receive(Json message) = 0;
        /// No answer to that request will come.
        virtual void failRequest(int id, const QString& cause) = 0;
        /// Nor to any other.
        virtual void close(const QString& cause) = 0;
        virtual void log(const QByteArray& text) = 0;
    };

    Transport(Listener& listener, QObject* owner) : QObject(owner), listener_(&listener) {}

    virtual void send(const Outgoing& message) = 0;
    /// Gives up on a request. Returns whether that itself is what the 2026 revision takes as its cancellation.
    virtual bool abandon(int id) = 0;
    /// In the revisions with a handshake, this sends its last message.
    virtual void beginSession(const QByteArray& /*revision*/, const Outgoing& confirmation) { send(confirmation); }
    /// What may explain why no answer came, or nothing.
    virtual QString clue() const { return {}; }

    /// The listener hears no more. This deletes itself once it has taken leave, unless its owner does so first.
    void end() {
        listener_ = nullptr;
        takeLeave();
    }

protected:
    virtual void takeLeave() = 0;

    Listener* listener_;
};

/// Starts the entry's program. Throws an Error that names a missing one.
Transport* openStdio(const Entry& entry, Transport::Listener& listener, QObject* owner);
Transport* openHttp(const Entry& entry, Transport::Listener& listener, QObject* owner);

} // namespace parlor::app::mcp
