#pragma once

#include <QByteArray>
#include <QList>

#include <chrono>

namespace parlor::app::mcp {

/// Reads server-sent events, as their bytes come.
class EventStream {
public:
    struct Event {
        QByteArray type;
        QByteArray data;
    };

    /// Returns the events with data that these bytes complete. Throws an Error for one that is too large.
    QList<Event> read(const QByteArray& bytes);

    QByteArray lastId;
    std::chrono::milliseconds retry{1000}; ///< How long to wait before the stream is opened again.

private:
    void readField(const QByteArray& line);

    QByteArray line_;
    bool followsReturn_ = false;
    Event event_;
};

} // namespace parlor::app::mcp
