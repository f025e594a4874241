#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace parlor::jinja {

/// Who wrote some bytes: the index of a message, or one of the two constants.
using Origin = int;
constexpr Origin fromTemplate = -1;
constexpr Origin fromOutside = -2; ///< Neither the template nor a message: a variable's value or a tool's description.

/// UTF-8 that remembers the origin of every byte.
class Text {
public:
    /// Bytes that are not the template's own.
    struct Mark {
        std::size_t begin;
        std::size_t end;
        Origin origin;
    };

    Text() = default;
    explicit Text(std::string_view bytes, Origin origin = fromTemplate) { append(bytes, origin); }

    std::string_view view() const { return bytes_; }
    std::size_t size() const { return bytes_.size(); }
    bool empty() const { return bytes_.empty(); }

    /// In order, and never overlapping.
    std::span<const Mark> marks() const { return marks_; }

    /// Whether any byte in the range is not the template's own.
    bool isMarked(std::size_t begin, std::size_t end) const;

    Text& append(std::string_view bytes, Origin origin = fromTemplate);
    Text& append(const Text& other) { return append(other, 0, other.size()); }
    Text& append(const Text& other, std::size_t begin, std::size_t end);

    Text slice(std::size_t begin, std::size_t end) const;

    /// Visits all the bytes, in runs of one origin.
    void forEachRun(const std::function<void(std::string_view bytes, Origin origin)>& visit) const;

private:
    std::vector<Mark>::const_iterator firstMarkAfter(std::size_t offset) const;
    void mark(std::size_t begin, std::size_t end, Origin origin);

    std::string bytes_;
    std::vector<Mark> marks_;
};

} // namespace parlor::jinja
