#pragma once

#include "app/library/core/variants.h"
#include "app/library/core/verdicts.h"

/// Has the engine judge a model of which only the start of each file has arrived.
namespace parlor::app {

struct FileStart {
    HubFile file;
    QString path; ///< Where its first bytes are.
};

/// Whether the file holds weights, after a header. The engine reads any other whole.
bool hasHeader(const HubFile& file);

/// Whether enough has arrived to judge the file.
bool showsEnough(const FileStart& start);

/// Throws an Error if the temporary folder cannot be written.
Verdict verdictOnHeaders(const QList<FileStart>& starts);

} // namespace parlor::app
