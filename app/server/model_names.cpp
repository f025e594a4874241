#include "app/server/model_names.h"

#include "app/library/core/variants.h"

#include <QRegularExpression>
#include <QStringList>

#include <fmt/core.h>

#include <algorithm>

namespace parlor::server {
namespace {

/// More than a path can have.
constexpr std::size_t longestName = 4096;
constexpr std::size_t mostCandidates = 20;
constexpr qsizetype lettersPerSlip = 6;
constexpr qsizetype mostSlips = 2;

/// From the best.
enum class Match { Exact, WithOwner, Same, AnyQuantization, Shortened, Alike, None };

/// A name without what differs between a file's, a repository's and Ollama's.
struct Name {
    explicit Name(const std::string& spelt) {
        static const QRegularExpression noise(R"((-\d{5}-of-\d{5})?[-_.]gguf(?![a-z\d])|:latest$|/+$)");
        // A point between digits is part of a version or a size.
        static const QRegularExpression separator(R"([-_: ]|(?<!\d)\.|\.(?!\d))");
        const QString text = QString::fromStdString(spelt).trimmed().toLower().remove(noise);
        owner = text.section(u'/', -2, -2);
        QString base = text.section(u'/', -1);
        quantization = app::quantizationIn(base).toLower();
        if (!quantization.isEmpty())
            base.remove(base.lastIndexOf(quantization), quantization.size());
        words = base.split(separator, Qt::SkipEmptyParts);
        stem = words.join(QString());
    }

    /// Whether the other's stem is its first words, or at least two in a row.
    bool holds(const Name& other) const {
        for (qsizetype first = 0; first < words.size(); ++first) {
            QString run;
            for (qsizetype last = first; last < words.size() && run.size() < other.stem.size(); ++last) {
                run += words[last];
                if (run == other.stem && (first == 0 || last > first))
                    return true;
            }
        }
        return false;
    }

    QString owner;
    QStringList words;
    QString stem;
    QString quantization;
};

/// Whether a letter or two, wrong, swapped, missing or added, are all that parts them.
bool isSlip(QStringView one, QStringView other, qsizetype slips) {
    const qsizetype shared = std::ranges::mismatch(one, other).in1 - one.begin();
    one = one.mid(shared);
    other = other.mid(shared);
    if (one.isEmpty() || other.isEmpty())
        return one.size() + other.size() <= slips;
    if (slips-- == 0)
        return false;
    const bool isSwap = one.size() > 1 && other.size() > 1 && one[0] == other[1] && one[1] == other[0];
    return isSlip(one.mid(1), other.mid(1), slips) || isSlip(one.mid(1), other, slips) ||
           isSlip(one, other.mid(1), slips) || (isSwap && isSlip(one.mid(2), other.mid(2), slips));
}

Match compare(const Name& asked, const Name& model) {
    if (asked.stem.isEmpty() || model.stem.isEmpty())
        return Match::None;
    const bool isOwnerWrong = !asked.owner.isEmpty() && !model.owner.isEmpty() && asked.owner != model.owner;
    const bool mayBeMeant = !isOwnerWrong && (asked.quantization.isEmpty() || asked.quantization == model.quantization);
    if (asked.stem == model.stem && mayBeMeant)
        return asked.quantization != model.quantization               ? Match::AnyQuantization
               : !asked.owner.isEmpty() && asked.owner == model.owner ? Match::WithOwner
                                                                      : Match::Same;
    if (model.holds(asked))
        return mayBeMeant ? Match::Shortened : Match::Alike;
    const qsizetype slips = std::min(asked.stem.size() / lettersPerSlip, mostSlips);
    return asked.holds(model) || isSlip(asked.stem, model.stem, slips) ? Match::Alike : Match::None;
}

Match compare(const std::string& name, const Name& asked, const LibraryModel& model) {
    if (name == model.name || name == model.path)
        return Match::Exact;
    const Name listed(model.name);
    // A download is listed by its repository. A file called "model" says nothing.
    Name file(model.path.filename().string());
    file.owner = listed.owner;
    const bool hasNamedFile = model.path.extension() == ".gguf" && file.stem != u"model";
    return std::min(compare(asked, listed), hasNamedFile ? compare(asked, file) : Match::None);
}

} // namespace

std::optional<LibraryModel> findModel(const std::string& name, const std::string& loaded,
                                      const std::vector<LibraryModel>& library) {
    if (name.size() > longestName)
        return std::nullopt;
    const Name asked(name);
    // The loaded model comes first, and so stands for its equals.
    std::vector<LibraryModel> best{{loaded, {}}};
    Match bestMatch = compare(name, asked, best.front());
    for (const LibraryModel& model : library) {
        const Match match = compare(name, asked, model);
        if (match < bestMatch)
            best.clear();
        if (match <= bestMatch && std::ranges::count(best, model.name, &LibraryModel::name) == 0)
            best.push_back(model);
        bestMatch = std::min(bestMatch, match);
    }
    if (bestMatch == Match::None)
        return std::nullopt;
    const bool isLoaded = best.front().path.empty();
    if (isLoaded ? bestMatch <= Match::Shortened : best.size() == 1 && bestMatch <= Match::AnyQuantization)
        return best.front();
    throw modelNotFound(name, best);
}

ApiError modelNotFound(const std::string& name, const std::vector<LibraryModel>& candidates) {
    std::string message = fmt::format("There is no model called \"{}\".", name);
    for (std::size_t index = 0; index < std::min(candidates.size(), mostCandidates); ++index)
        message += fmt::format("{} \"{}\"", index == 0 ? " Did you mean" : " or", candidates[index].name);
    return {404, candidates.empty() ? message : message + "?", "model_not_found", "model"};
}

} // namespace parlor::server
