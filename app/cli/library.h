#pragma once

/// The commands that share the window's model library. Qt starts only for these.
namespace parlor::cli {

struct Arguments;

void list(const Arguments& arguments);
void pull(const Arguments& arguments);
void pullAnyway(const Arguments& arguments);
void removeDownload(const Arguments& arguments);

} // namespace parlor::cli
