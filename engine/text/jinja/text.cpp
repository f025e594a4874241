#include "engine/text/jinja/text.h"

#include "engine/text/jinja/budget.h"

#include <algorithm>

namespace parlor::jinja {

bool Text::isMarked(std::size_t begin, std::size_t end) const {
    const auto found = firstMarkAfter(begin);
    return found != marks_.end() && found->begin < end;
}

Text& Text::append(std::string_view bytes, Origin origin) {
    Budget::spendOnBytes(bytes.size());
    Budget::allowText(size() + bytes.size());
    if (origin != fromTemplate)
        mark(size(), size() + bytes.size(), origin);
    bytes_ += bytes;
    return *this;
}

Text& Text::append(const Text& other, std::size_t begin, std::size_t end) {
    const std::size_t start = size();
    append(other.view().substr(begin, end - begin));
    for (auto from = other.firstMarkAfter(begin); from != other.marks_.end() && from->begin < end; ++from)
        mark(start + std::max(from->begin, begin) - begin, start + std::min(from->end, end) - begin, from->origin);
    return *this;
}

Text Text::slice(std::size_t begin, std::size_t end) const {
    Text part;
    part.append(*this, begin, end);
    return part;
}

void Text::forEachRun(const std::function<void(std::string_view, Origin)>& visit) const {
    std::size_t done = 0;
    for (const Mark& run : marks_) {
        if (run.begin > done)
            visit(view().substr(done, run.begin - done), fromTemplate);
        visit(view().substr(run.begin, run.end - run.begin), run.origin);
        done = run.end;
    }
    if (done < size())
        visit(view().substr(done), fromTemplate);
}

std::vector<Text::Mark>::const_iterator Text::firstMarkAfter(std::size_t offset) const {
    return std::ranges::upper_bound(marks_, offset, {}, &Mark::end);
}

void Text::mark(std::size_t begin, std::size_t end, Origin origin) {
    if (begin == end)
        return;
    Budget::spend(1);
    if (!marks_.empty() && marks_.back().end == begin && marks_.back().origin == origin)
        marks_.back().end = end;
    else
        marks_.push_back({begin, end, origin});
}

} // namespace parlor::jinja
