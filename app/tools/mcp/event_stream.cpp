#include "app/tools/mcp/event_stream.h"

#include "app/tools/mcp/support.h"

namespace parlor::app::mcp {

QList<EventStream::Event> EventStream::read(const QByteArray& bytes) {
    QList<Event> events;
    for (const char* start = bytes.begin(); start < bytes.end();) {
        const char* end = std::find_if(start, bytes.end(), [](char byte) { return byte == '\n' || byte == '\r'; });
        const bool completesReturn = std::exchange(followsReturn_, false) && *start == '\n';
        line_.append(start, end - start);
        if (line_.size() + event_.data.size() > mostMessageBytes)
            refuse(messageTooLarge());
        if (end == bytes.end())
            break;
        followsReturn_ = *end == '\r';
        start = end + 1;
        if (!line_.isEmpty())
            readField(std::exchange(line_, {}));
        else if (Event event = completesReturn ? Event() : std::exchange(event_, {}); !event.data.trimmed().isEmpty())
            events << std::move(event);
    }
    return events;
}

void EventStream::readField(const QByteArray& line) {
    const auto value = [&] { return line.mid(line.indexOf(':') + 1).trimmed(); };
    if (line.startsWith("data:"))
        event_.data += value() + '\n';
    else if (line.startsWith("event:"))
        event_.type = value();
    else if (line.startsWith("id:"))
        lastId = value();
    else if (line.startsWith("retry:"))
        retry = std::chrono::milliseconds(std::clamp(value().toInt(), 50, 60'000));
}

} // namespace parlor::app::mcp
