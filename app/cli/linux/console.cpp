#include "app/cli/console.h"

#include "engine/base/system/terminal.h"

#include <histedit.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <iostream>

namespace parlor::cli {
namespace {

// On request, a terminal puts marks around whatever is pasted.
constexpr const char* markPastes = "\033[?2004h";
constexpr const char* stopMarkingPastes = "\033[?2004l";
constexpr const char* pasteStart = "\033[200~";
constexpr std::wstring_view pasteEnd = L"\033[201~";

/// A key that no keyboard has. Our commands can call libedit's own only by pushing a key that is bound to one.
constexpr const char* sendKey = "\033[999~";

const char* prompt(EditLine* /*editor*/) {
    return "> ";
}

unsigned char paste(EditLine* editor, int /*key*/) {
    std::wstring text;
    for (wchar_t next = 0; !text.ends_with(pasteEnd); text += next)
        if (el_wgetc(editor, &next) != 1)
            return CC_ERROR;
    text.resize(text.size() - pasteEnd.size());
    std::ranges::replace(text, L'\r', L'\n');
    el_winsertstr(editor, text.c_str());
    return CC_REFRESH;
}

/// In a terminal that does not mark pastes, a line break counts as pasted if more input follows at once.
unsigned char enter(EditLine* editor, int /*key*/) {
    if (moreInputFollows())
        el_insertstr(editor, "\n");
    else
        el_push(editor, sendKey);
    return CC_REFRESH;
}

unsigned char suspend(EditLine* /*editor*/, int /*key*/) {
    std::raise(SIGTSTP);
    std::cout << markPastes << std::flush;
    return CC_REDISPLAY;
}

} // namespace

void prepareStreams() {
    // A limit on a file's size then fails the write, as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
}

void restoreTerminal() {}

void discardTypedInput() {
    for (std::string early; moreInputFollows() && std::getline(std::cin, early);) {
    }
}

const char* const LineEditor::keys = R"(Keys:
  Enter      Sends the message. Pasted lines stay one message
  Up, Down   Bring back earlier messages
  Ctrl+C     Stops a reply, or clears the line
  Ctrl+Z     Returns to the shell, where fg resumes the chat
  Ctrl+D     Quits, on an empty line
)";

struct LineEditor::State {
    std::unique_ptr<History, void (*)(History*)> history{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor{nullptr, el_end};
};

LineEditor::~LineEditor() = default;

LineEditor::LineEditor() : state_(std::make_unique<State>()) {
    std::setlocale(LC_CTYPE, "C.UTF-8"); // In the locale of a bare container, libedit drops all but ASCII.
    state_->editor.reset(el_init("parlor-cli", stdin, stdout, stderr));
    EditLine* editor = state_->editor.get();
    HistEvent event;
    history(state_->history.get(), &event, H_SETSIZE, 1000);
    el_set(editor, EL_HIST, history, state_->history.get());
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    // Ctrl+C becomes an ordinary key, so that one which comes too late for a reply does not end the chat.
    el_set(editor, EL_SETTY, "-d", "-isig", nullptr);
    el_set(editor, EL_ADDFN, "suspend", "Return to the shell", suspend);
    el_set(editor, EL_ADDFN, "paste", "Insert pasted text", paste);
    el_set(editor, EL_ADDFN, "enter", "Send the message", enter);
    for (const auto& [key, command] : {std::pair{pasteStart, "paste"},
                                       {"\n", "enter"},
                                       {"\r", "enter"},
                                       {sendKey, "ed-newline"},
                                       {"\t", "ed-insert"},
                                       {"^C", "em-kill-line"},
                                       {"^Z", "suspend"},
                                       {"\033[3~", "ed-delete-next-char"}})
        el_set(editor, EL_BIND, key, command, nullptr);
}

std::optional<std::string> LineEditor::read() {
    el_set(state_->editor.get(), EL_PREP_TERM, 1); // Or keys that came right after the prompt would bypass the editor.
    std::cout << '\n' << markPastes << std::flush;
    int count = 0;
    const char* line = el_gets(state_->editor.get(), &count);
    std::cout << stopMarkingPastes << (line == nullptr ? "\n" : "") << std::flush;
    if (line == nullptr)
        return std::nullopt;

    std::string text = line;
    text.resize(text.find_last_not_of('\n') + 1);
    if (HistEvent event; !text.empty())
        history(state_->history.get(), &event, H_ENTER, text.c_str());
    return text;
}

} // namespace parlor::cli
