#pragma once

namespace parlor {

bool inputIsTerminal();

/// Whether more standard input arrives within a moment, as it does in a paste and not while someone types.
bool moreInputFollows();

/// Whether standard input is a file or a pipe that has more to give, or may yet have. It neither reads nor waits.
bool inputIsPending();

} // namespace parlor
