#pragma once

#include <string>
#include <string_view>

namespace parlor {

/// A JSON text with `\ufffd` in place of each escaped surrogate that lacks its other half. JavaScript and Python write
/// those for a string that was cut within an emoji. They are valid JSON, but UTF-8 cannot hold them, and the parser
/// refuses the whole text.
std::string withoutLoneSurrogates(std::string_view json);

} // namespace parlor
