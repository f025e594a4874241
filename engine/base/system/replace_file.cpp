#include "engine/base/system/replace_file.h"

#include "engine/base/fail.h"

namespace parlor {

void replaceFile(const std::filesystem::path& path, std::string_view contents) {
    FileReplacement file(path);
    file.write(contents);
    file.commit();
}

void makePrivateFolder(const std::filesystem::path& folder) {
    std::error_code error;
    create_directories(folder, error);
    if (error)
        fail("{} could not be written: {}.", folder, error.message());
    keepPrivate(folder);
}

} // namespace parlor
