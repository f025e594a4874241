#include "app/server/model_names.h"

#include "app/library/core/variants.h"
#include "engine/base/paths.h"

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
enum class Match { Exact, WithOwner, Same, OtherMaker, AnyQuantization, Shortened, Alike, None };

/// A name without what differs between a file's, a repository's and Ollama's.
struct Name {
    /// A file's name often starts with the model's maker, which `withoutMaker` takes for its owner.
    Name(const std::string& spelt, bool withoutMaker) {
        static const QRegularExpression noise(R"((-\d{5}-of-\d{5})?[-_.]gguf(?![a-z\d])|:latest$|/+$)");
        static const QRegularExpression packing(
            R"((?<![a-z\d])(fp8([-_]dynamic)?|awq|gptq|int[48]|[2-8]-?bit|bnb|mlx|w\da\d\d?)(?![a-z\d]))");
        static const QRegularExpression maker(R"(^(?:([^_]+)_(?=[a-z][^_]*-)|meta-|nvidia-))");
        // A point between digits is part of a version or a size.
        static const QRegularExpression separator(R"([-_: ]|(?<!\d)\.|\.(?!\d))");
        static const QRegularExpression size(R"((\d+x|e)?\d+(\.\d+)?[bm])");
        const QString text = QString::fromStdString(spelt).trimmed().toLower().remove(noise);
        owner = text.section(u'/', -2, -2);
        QString base = text.section(u'/', -1);
        quantization = app::quantizationIn(base).toLower();
        if (!quantization.isEmpty())
            base.remove(base.lastIndexOf(quantization), quantization.size());
        for (const auto& match : packing.globalMatch(base))
            quantization += match.captured();
        base.remove(packing);
        if (const auto match = maker.match(base); withoutMaker && match.hasMatch()) {
            owner = match.captured(1);
            base = base.mid(match.capturedEnd());
        }
        words = base.split(separator, Qt::SkipEmptyParts);
        stem = words.join(QString());
        family = words.mid(0, std::max<qsizetype>(words.indexOf(size), 0)).join(QString());
    }

    /// Whether its words from `first` on start with a text, which takes at least `fewest` of them.
    bool hasAt(const QString& text, qsizetype first, qsizetype fewest) const {
        QString run;
        qsizetype next = first;
        while (next < words.size() && run.size() < text.size())
            run += words[next++];
        return run == text && next - first >= fewest;
    }

    bool startsWith(const QString& text) const { return hasAt(text, 0, 1); }

    /// Whether a text is its first words, or at least two in a row.
    bool holds(const QString& text) const {
        for (qsizetype first = 1; first < words.size(); ++first)
            if (hasAt(text, first, 2))
                return true;
        return startsWith(text);
    }

    /// Whether the other is its first word and some of the rest.
    bool abridgesTo(const Name& other) const {
        return words.front() == other.words.front() &&
               std::ranges::all_of(other.words, [&](const QString& word) { return words.contains(word); });
    }

    /// Clients send these whatever they talk to, and many models are named after the one that they learnt from.
    bool isOfHostedModel() const {
        static const QRegularExpression hosted(R"(^(gpt[3-9]|chatgpt|claude|gemini|o[1-9]))");
        return family.isEmpty() && stem.contains(hosted);
    }

    QString owner;
    QStringList words;
    QString stem;
    QString family; ///< The words before its size. Empty if it has none.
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
    if (asked.stem != model.stem && asked.isOfHostedModel())
        return Match::None;
    if (model.startsWith(asked.stem) && mayBeMeant)
        return Match::Shortened;
    const qsizetype slips = std::min(asked.stem.size() / lettersPerSlip, mostSlips);
    const bool isAlike = model.holds(asked.stem) || asked.holds(model.stem) || model.holds(asked.family) ||
                         model.abridgesTo(asked) || isSlip(asked.stem, model.stem, slips);
    return isAlike ? Match::Alike : Match::None;
}

Match compare(const std::string& name, const LibraryModel& model) {
    if (name == model.name || name == model.path)
        return Match::Exact;
    Match best = Match::None;
    for (const bool withoutMaker : {false, true}) {
        const Name asked(name, withoutMaker);
        const Name listed(model.name, withoutMaker);
        // A download is listed by its repository. A file called "model" says nothing.
        Name file(toUtf8(model.path.filename()), withoutMaker);
        if (file.owner.isEmpty())
            file.owner = listed.owner;
        const bool hasNamedFile = model.path.extension() == ".gguf" && file.stem != u"model";
        const Match match = std::min(compare(asked, listed), hasNamedFile ? compare(asked, file) : Match::None);
        // A name that fits as it is spelt comes first.
        best = std::min(best, withoutMaker ? std::max(match, Match::OtherMaker) : match);
    }
    return best;
}

} // namespace

std::optional<LibraryModel> findModel(const std::string& name, const std::string& loaded,
                                      const std::vector<LibraryModel>& library) {
    if (name.size() > longestName)
        return std::nullopt;
    // The loaded model comes first, and so stands for its equals.
    std::vector<LibraryModel> best{{loaded, {}}};
    Match bestMatch = compare(name, best.front());
    for (const LibraryModel& model : library) {
        const Match match = compare(name, model);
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
