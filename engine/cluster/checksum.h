#pragma once

#include "engine/base/system/mapped_file.h"

#include <cstdint>
#include <functional>

namespace parlor::cluster {

/// Of every byte. A large file's is kept in the user's cache folder, and holds until the file is written to.
std::uint64_t checksumOf(const MappedFile& file, const std::function<void(std::size_t bytes)>& onRead);

} // namespace parlor::cluster
