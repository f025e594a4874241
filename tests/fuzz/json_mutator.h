#pragma once

#include <random>
#include <string>

namespace parlor::fuzz {

/// Changes one value in one of an input's sections, and leaves that valid JSON, as changing bytes seldom does. `words`
/// serve as keys and strings. Returns false if the section that it chose is not JSON.
bool mutateJson(std::string& input, const std::vector<std::string>& words, std::minstd_rand& random);

} // namespace parlor::fuzz
