#pragma once

#include "engine/base/error.h"

#include <QCoreApplication>

namespace parlor::app::mcp {

struct Text {
    Q_DECLARE_TR_FUNCTIONS(Mcp)
};

inline constexpr qsizetype megabyte = 1 << 20;
/// A larger one would hold up the event loop while it is parsed, and no context has room for its text.
inline constexpr qsizetype mostMessageBytes = 16 * megabyte;

[[noreturn]] inline void refuse(const QString& reason) {
    throw Error(reason.toStdString());
}

inline QString describeFailure(const QString& server, const QString& cause) {
    return Text::tr("The server \"%1\" failed. %2").arg(server, cause);
}

inline QString messageTooLarge() {
    return Text::tr("It sent a message of more than %1 MB.").arg(mostMessageBytes / megabyte);
}

} // namespace parlor::app::mcp
