#include "app/cli/console.h"

#include "engine/base/system/terminal.h"

#include <QScopeGuard>
#include <QString>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <csignal>
#include <iostream>

namespace parlor::cli {
namespace {

const UINT shellsCodePage = GetConsoleOutputCP();

} // namespace

void prepareStreams() {
    for (std::FILE* stream : {stdin, stdout, stderr})
        _setmode(_fileno(stream), _O_BINARY);
    for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE})
        if (DWORD mode = 0; GetConsoleMode(GetStdHandle(stream), &mode) != 0)
            SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    std::atexit([] {
        std::fflush(nullptr);
        restoreTerminal();
    });
    SetConsoleOutputCP(CP_UTF8);
}

void restoreTerminal() {
    SetConsoleOutputCP(shellsCodePage);
}

void discardTypedInput() {
    FlushConsoleInputBuffer(GetStdHandle(STD_INPUT_HANDLE));
}

const char* const LineEditor::keys = R"(Keys:
  Enter      Sends the message. Pasted lines stay one message
  Up, Down   Bring back earlier messages
  Ctrl+C     Stops a reply, or clears the line
  Ctrl+D     Quits, on an empty line
)";

/// The console itself edits a line and keeps the history.
struct LineEditor::State {
    static constexpr wchar_t endKey = 4;

    /// With its line break, or with Ctrl+D where that was pressed. Empty after Ctrl+C.
    std::optional<std::wstring> readLine() const {
        std::wstring line(1 << 16, L'\0');
        CONSOLE_READCONSOLE_CONTROL control{sizeof control, 0, 1U << endKey, 0};
        DWORD count = 0;
        if (ReadConsoleW(input, line.data(), line.size(), &count, &control) == 0 &&
            GetLastError() != ERROR_OPERATION_ABORTED)
            return std::nullopt;
        return line.substr(0, count);
    }

    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
};

LineEditor::LineEditor() : state_(std::make_unique<State>()) {}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read() {
    const auto earlier = std::signal(SIGINT, SIG_IGN);
    const auto restore = qScopeGuard([earlier] { std::signal(SIGINT, earlier); });
    std::wstring text;
    do {
        if (text.empty())
            std::cout << "\n> " << std::flush;
        const auto line = state_->readLine();
        if (!line || (text.empty() && line->starts_with(State::endKey))) {
            std::cout << '\n';
            return std::nullopt;
        }
        text = line->empty() ? L"" : text + *line;
    } while (!text.ends_with(L'\n') || moreInputFollows());
    std::string message = QString::fromStdWString(text).remove(u'\r').remove(QChar(State::endKey)).toStdString();
    message.resize(message.find_last_not_of('\n') + 1);
    return message;
}

} // namespace parlor::cli
