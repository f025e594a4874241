#pragma once

#include <QCoreApplication>

#include <array>
#include <clocale>

namespace parlor::cli {

/// Qt for one command, under the window's name, so that the two share their folders.
class LibraryApplication {
public:
    LibraryApplication() {
        shareFolders();
        // Qt has just adopted the user's locale, under which the C library would read and write decimal commas.
        std::setlocale(LC_NUMERIC, "C");
    }

    /// Enough to find the library's models, without starting Qt.
    static void shareFolders() { QCoreApplication::setApplicationName(windowName); }

private:
    static constexpr auto windowName = "parlor";

    std::string name_ = windowName;
    int count_ = 1;
    std::array<char*, 2> arguments_{name_.data(), nullptr};
    QCoreApplication application_{count_, arguments_.data()};
};

} // namespace parlor::cli
