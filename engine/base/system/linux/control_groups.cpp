#include "engine/base/system/linux/control_groups.h"

#include <fstream>

namespace parlor {

std::vector<std::filesystem::path> controlGroups(const std::filesystem::path& root) {
    std::vector<std::filesystem::path> folders;
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/"))
            continue;
        for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
            folders.push_back(root / "sys/fs/cgroup" / group);
            if (group.empty())
                break;
        }
    }
    return folders;
}

} // namespace parlor
