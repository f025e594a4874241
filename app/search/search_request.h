#pragma once

#include "app/documents/attachment.h"
#include "app/documents/excerpts/token_counter.h"
#include "app/message/project.h"

#include <stop_token>

namespace parlor::app {

struct SearchRequest {
    QString question;
    int tokens = 0; ///< The room for passages.
    CountTokens count = {};

    qint64 chat = 0;
    Attachments documents = {};   ///< The chat's long ones.
    bool bringsDocuments = false; ///< Some of those came with the question.
    Project project = {};         ///< Only its id and its sources count.
    std::stop_token stop = {};
};

struct SearchResult {
    Attachments excerpts = {};
    QStringList notices = {}; ///< Why something may have been missed.
    QString error = {};
};

} // namespace parlor::app
