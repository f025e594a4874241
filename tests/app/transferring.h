#pragma once

#include "app/chat/chat_list.h"
#include "tests/app/fixtures.h"

#include <QSignalSpy>

namespace parlor::test {

inline void importAndWait(app::ChatList& chats, const QString& path) {
    chats.importFile(path);
    WAIT_UNTIL(!chats.transfers()->isBusy());
}

inline void exportAndWait(app::ChatList& chats, app::ChatId chat, app::ChatExporter::Format format,
                          const QString& path) {
    const QSignalSpy ends(chats.exporter(), &app::ChatExporter::ended);
    chats.exporter()->write(chat, format, path);
    WAIT_UNTIL(!ends.isEmpty());
}

} // namespace parlor::test
