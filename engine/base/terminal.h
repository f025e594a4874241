#pragma once

namespace parlor {

bool inputIsTerminal();

/// Whether more standard input arrives within a moment, as it does in a paste and not while someone types.
bool moreInputFollows();

} // namespace parlor
