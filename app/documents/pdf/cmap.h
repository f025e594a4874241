#pragma once

#include <QString>

#include <map>
#include <optional>
#include <vector>

namespace parlor::app::pdf {

class File;

/// Splits a string into codes, and gives a number in the font or a text for each (ISO 32000, 9.7.5 and 9.10.3).
class CMap {
public:
    void read(File& file, const std::string& program, int depth = 0);
    /// One of Adobe's, such as "90ms-RKSJ-H". It stays empty if that is not installed.
    void readNamed(File& file, const std::string& name, int depth = 0);

    /// The length of the code that starts `bytes`.
    std::size_t codeLength(std::string_view bytes) const;
    std::optional<unsigned> number(unsigned code) const;
    /// Null if it has none.
    QString text(unsigned code) const;

private:
    struct Range {
        unsigned last = 0;
        unsigned number = 0;
        QString text = {};
    };

    void add(unsigned first, const Range& range);
    std::optional<Range> at(unsigned code) const;

    std::vector<std::pair<std::string, std::string>> spaces_;
    std::map<unsigned, Range> ranges_; ///< By their first codes.
};

/// Big-endian.
unsigned codeOf(std::string_view bytes);

} // namespace parlor::app::pdf
