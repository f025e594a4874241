#include "app/documents/pdf/cmap.h"

#include "app/documents/pdf/file.h"
#include "app/storage/shared_data.h"

#include <QDir>
#include <QRegularExpression>

namespace parlor::app::pdf {
namespace {

constexpr std::size_t mostSpaces = 100;
constexpr std::size_t longestText = 512;

/// UTF-16, though some writers give a single byte.
QString textOf(std::string_view bytes) {
    QString text = "";
    for (std::size_t i = 0; i < std::min(bytes.size(), longestText); i += 2)
        text += QChar(codeOf(bytes.substr(i, 2)));
    return text;
}

} // namespace

unsigned codeOf(std::string_view bytes) {
    unsigned code = 0;
    for (const unsigned char byte : bytes)
        code = code << 8 | byte;
    return code;
}

void CMap::read(File& file, const std::string& program, int depth) {
    file.run(program, [&](const std::string& word, const Operands& operands) {
        const bool isRange = word == "endcidrange" || word == "endbfrange";
        if (word == "usecmap" && !operands.empty() && depth < 4) {
            readNamed(file, operands.back().bytes, depth + 1);
        } else if (word == "endcodespacerange") {
            for (std::size_t i = 0; i + 1 < operands.size() && spaces_.size() < mostSpaces; i += 2)
                if (!operands[i].bytes.empty() && operands[i].bytes.size() == operands[i + 1].bytes.size())
                    spaces_.emplace_back(operands[i].bytes, operands[i + 1].bytes);
        } else if (isRange || word == "endcidchar" || word == "endbfchar") {
            const std::size_t step = isRange ? 3 : 2;
            for (std::size_t i = 0; i + step <= operands.size(); i += step) {
                unsigned code = codeOf(operands[i].bytes);
                const Operand& target = operands[i + step - 1];
                const unsigned last = codeOf(operands[i + step - 2].bytes);
                if (target.kind == Operand::Kind::Number)
                    add(code, {last, static_cast<unsigned>(std::abs(target.number))});
                else if (target.kind == Operand::Kind::String)
                    add(code, {last, 0, textOf(target.bytes)});
                for (const Operand& item : target.items) {
                    add(code, {code, 0, textOf(item.bytes)});
                    ++code;
                }
            }
        }
    });
}

void CMap::readNamed(File& file, const std::string& name, int depth) {
    static const QRegularExpression plain(R"(\A[A-Za-z0-9-]+\z)");
    const QString fileName = QString::fromStdString(name);
    static const QString installed = findSharedData("poppler/cMap");
    if (installed.isEmpty() || !plain.match(fileName).hasMatch())
        return;
    const QDir folder(installed);
    for (const QString& collection : folder.entryList({"Adobe-*"}, QDir::Dirs))
        if (QFile resource(folder.filePath(collection + u'/' + fileName)); resource.open(QIODevice::ReadOnly))
            return read(file, resource.readAll().toStdString(), depth);
}

// A later range replaces what it overlaps.
void CMap::add(unsigned first, const Range& range) {
    if (range.last < first)
        return;
    if (const std::optional<Range> rest = range.last < UINT_MAX ? at(range.last + 1) : std::nullopt)
        ranges_[range.last + 1] = *rest;
    ranges_.erase(ranges_.lower_bound(first), ranges_.upper_bound(range.last));
    ranges_[first] = range;
}

std::optional<CMap::Range> CMap::at(unsigned code) const {
    const auto after = ranges_.upper_bound(code);
    if (after == ranges_.begin() || std::prev(after)->second.last < code)
        return std::nullopt;
    auto [first, range] = *std::prev(after);
    range.number += code - first;
    if (!range.text.isEmpty() && code > first)
        range.text.back() = QChar(static_cast<char16_t>(range.text.back().unicode() + code - first));
    return range;
}

std::size_t CMap::codeLength(std::string_view bytes) const {
    for (const auto& [low, high] : spaces_) {
        bool fits = low.size() <= bytes.size();
        for (std::size_t i = 0; fits && i < low.size(); ++i)
            fits = codeOf(bytes.substr(i, 1)) >= static_cast<unsigned char>(low[i]) &&
                   codeOf(bytes.substr(i, 1)) <= static_cast<unsigned char>(high[i]);
        if (fits)
            return low.size();
    }
    return std::min<std::size_t>(2, bytes.size());
}

std::optional<unsigned> CMap::number(unsigned code) const {
    const std::optional<Range> range = at(code);
    return range ? std::optional(range->number) : std::nullopt;
}

QString CMap::text(unsigned code) const {
    return at(code).value_or(Range()).text;
}

} // namespace parlor::app::pdf
