#include "tests/support/test_data.h"

#include "engine/base/error.h"
#include "engine/base/system/mapped_file.h"

#include <fstream>

namespace parlor::test {

namespace fs = std::filesystem;

fs::path referenceData(const fs::path& name) {
    // Under Wine, this adds the drive.
    return fs::absolute(fs::path(PARLOR_TESTS_DIR) / "reference" / "data" / name).generic_u8string();
}

fs::path publicData(const fs::path& name) {
    return PARLOR_PUBLIC_DATA / name;
}

fs::path realModel() {
    return PARLOR_TEST_MODEL;
}

bool hasRealModel() {
    return fs::exists(realModel() / "model.safetensors");
}

std::string readFile(const fs::path& file) {
    return std::string(MappedFile(file).text());
}

void writeFile(const fs::path& file, std::string_view bytes) {
    fs::create_directories(fs::absolute(file).parent_path());
    fs::remove(file); // Writing over a file makes ext4 wait for the disk.
    std::ofstream(file, std::ios::binary) << bytes;
}

std::string errorFrom(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace parlor::test
