#pragma once

#include <memory>
#include <optional>
#include <string_view>

struct pcre2_real_code_8;

namespace parlor {

/// A regular expression as tokenizer.json writes them, compiled to machine code. Safe to share between threads.
class Pattern {
public:
    struct Match {
        std::size_t start;
        std::size_t end;
    };

    /// Throws an Error for bad syntax.
    static Pattern regex(std::string_view source);
    static Pattern literal(std::string_view text);

    /// The first match at or after `from`. The text must be valid UTF-8.
    std::optional<Match> find(std::string_view text, std::size_t from) const;

private:
    Pattern(std::string_view source, unsigned options);

    std::shared_ptr<pcre2_real_code_8> code_;
};

} // namespace parlor
