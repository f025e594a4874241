#pragma once

#include <string>
#include <string_view>
#include <vector>

/// What the spelling of a token tells, whatever the model.
namespace parlor {

/// Whether a spelling is structure, such as <tool_call> or [INST], and not text that people write, such as a run of
/// spaces or an HTML tag. Files cannot be trusted to say.
bool looksLikeMarker(std::string_view spelling);

/// Besides its end tokens, the spellings of those with which a model leaves the middle that it is filling in.
std::vector<std::string> infillEnds();

} // namespace parlor
