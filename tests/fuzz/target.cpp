#include "tests/fuzz/target.h"

#include "tests/support/test_data.h"

#include <QTemporaryDir>

namespace parlor::fuzz {

namespace fs = std::filesystem;

std::string_view takeSection(std::string_view& input) {
    const std::string_view section = input.substr(0, input.find(separator));
    input.remove_prefix(std::min(section.size() + 1, input.size()));
    return section;
}

std::string joinSections(std::initializer_list<std::string_view> sections) {
    std::string input;
    for (const std::string_view section : sections)
        input.append(section).push_back(separator);
    return input;
}

fs::path freshFolder() {
    static const QTemporaryDir temporary;
    require(temporary.isValid(), "a temporary folder can be made");
    fs::path folder = temporary.path().toStdString();
    for (const auto& entry : fs::directory_iterator(folder))
        fs::remove_all(entry);
    return folder;
}

void writeSections(std::string_view& input, const fs::path& folder, std::initializer_list<const char*> names) {
    for (const char* name : names)
        if (const std::string_view section = takeSection(input); !section.empty())
            test::writeFile(folder / name, section);
}

void require(bool holds, const char* what) {
    if (!holds)
        throw std::logic_error(std::string("It does not hold that ") + what);
}

} // namespace parlor::fuzz
