#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace parlor::test {

/// A committed file under tests/reference/data/.
std::filesystem::path referenceData(const std::filesystem::path& name);

/// A file of the optional public test data, which may not exist.
std::filesystem::path publicData(const std::filesystem::path& name);

/// The folder of SmolLM2-135M-Instruct.
std::filesystem::path realModel();
bool hasRealModel();

bool isWindows();

/// Has that folder be the home, with none of Parlor's files in it.
void useAsHome(const std::string& folder);

/// Has any use of those pages crash.
void forbidAccess(std::byte* pages, std::size_t size);

std::string readFile(const std::filesystem::path& file);
void writeFile(const std::filesystem::path& file, std::string_view bytes);

/// The message of the Error that `action` throws; empty if it throws none.
std::string errorFrom(const std::function<void()>& action);

} // namespace parlor::test

#define SKIP_WITHOUT_REAL_MODEL()                                                                                      \
    if (!parlor::test::hasRealModel())                                                                                 \
    QSKIP("SmolLM2-135M-Instruct has not been downloaded")

#define SKIP_ON_WINDOWS(reason)                                                                                        \
    if (parlor::test::isWindows())                                                                                     \
    QSKIP("On Windows, " reason)

/// A folder that is there must be whole.
#define SKIP_WITHOUT_PUBLIC_DATA(folder)                                                                               \
    if (!std::filesystem::exists(parlor::test::publicData(folder)))                                                    \
    QSKIP("PARLOR_PUBLIC_DATA has no " folder)

/// Checks that a std::string holds another, and prints it if not. It may be a part of a temporary.
#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const std::string wholeText = (text); /* NOLINT(performance-unnecessary-copy-initialization) */                \
        QVERIFY2(wholeText.find(part) != std::string::npos, ("In: " + wholeText).c_str());                             \
    } while (false)
