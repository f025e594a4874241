#include "engine/base/system/terminal.h"

#include "engine/base/system/windows/win32.h"

#include <algorithm>
#include <array>

namespace parlor {
namespace {

bool isConsole(DWORD stream) {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(stream), &mode) != 0;
}

} // namespace

bool inputIsTerminal() {
    return isConsole(STD_INPUT_HANDLE) && isConsole(STD_OUTPUT_HANDLE);
}

bool moreInputFollows() {
    constexpr DWORD milliseconds = 20;
    Sleep(milliseconds);
    // The console also tells of the Enter key's release, and of the mouse.
    std::array<INPUT_RECORD, 16> events{};
    DWORD count = 0;
    PeekConsoleInputW(GetStdHandle(STD_INPUT_HANDLE), events.data(), events.size(), &count);
    return std::ranges::any_of(events, [](const INPUT_RECORD& event) {
        return event.EventType == KEY_EVENT && event.Event.KeyEvent.bKeyDown != 0;
    });
}

bool inputIsPending() {
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    // Peeking fails only on a pipe that is both closed and empty.
    if (GetFileType(input) == FILE_TYPE_PIPE)
        return PeekNamedPipe(input, nullptr, 0, nullptr, nullptr, nullptr) != 0;
    LARGE_INTEGER size{};
    LARGE_INTEGER position{};
    return GetFileType(input) == FILE_TYPE_DISK && GetFileSizeEx(input, &size) != 0 &&
           SetFilePointerEx(input, {}, &position, FILE_CURRENT) != 0 && position.QuadPart < size.QuadPart;
}

} // namespace parlor
