#include "app/library/core/helper_files.h"

#include "app/storage/paths.h"
#include "engine/session/model_checks.h"

#include <QRegularExpression>
#include <QSet>

namespace parlor::app {
namespace {

QRegularExpression withHelperWord(const QString& pattern) {
    return QRegularExpression(
        pattern.arg(R"((mtp|nextn|eagle(?:-?\d(?![a-z\d]))?|dflash\d?|dspark|draft(?:er)?|lora|adapter))"),
        QRegularExpression::CaseInsensitiveOption);
}

QSet<QString> helperWordsIn(const QString& path) {
    static const auto pattern = withHelperWord(R"((?<![a-z\d])(?:%1|assistant|imatrix)(?![a-z\d]))");
    QSet<QString> words;
    for (const auto& match : pattern.globalMatch(path))
        words << match.captured().toLower();
    return words;
}

/// A figure in proportion to the number of parameters. Scales and finer tensors add about one bit to each weight.
qint64 bulkOf(const Variant& set) {
    const int bits = bitsIn(set.name);
    return set.bytes() / ((bits > 0 ? bits : 8) + 1);
}

} // namespace

bool namesAHelper(const QString& fileName) {
    static const QRegularExpression pattern(R"(mmproj|^ggml-vocab-|^imatrix|^(mtp|eagle-?3|dflash\d?|dspark)[-_.])",
                                            QRegularExpression::CaseInsensitiveOption);
    return fileName.contains(pattern) ||
           (fileName.endsWith(".imatrix.gguf", Qt::CaseInsensitive) && bitsIn(fileName) == 0);
}

bool isPlacedAsHelper(const QString& path) {
    static const auto pattern = withHelperWord(R"((?:^|/)%1(?:s?/|(?![a-z\d]))[^/]*$)");
    return path.contains(pattern);
}

bool isHelperArchitecture(const QString& architecture) {
    return architecture == "clip" || !helperWordsIn(architecture).isEmpty();
}

bool holdsAHelper(const QString& path) try {
    const GgufLabel label = readLabel(pathOf(path));
    return label.type == "imatrix" || isHelperArchitecture(QString::fromStdString(label.architecture));
} catch (const WrongKind& error) {
    return error.kind() == WrongKind::Kind::Accessory;
} catch (const Error&) {
    return false;
}

std::optional<HubFile> headFor(const Variant& model, const QList<HubFile>& files) {
    static const QRegularExpression sized(R"(gemma-4-[a-z\d]+-)", QRegularExpression::CaseInsensitiveOption);
    const auto family = sized.match(model.files.first().name());
    std::optional<HubFile> smallest;
    for (const HubFile& file : family.hasMatch() ? files : QList<HubFile>())
        if (file.name().startsWith("mtp-" + family.captured(), Qt::CaseInsensitive) && file.path.endsWith(".gguf") &&
            (!smallest || file.size < smallest->size))
            smallest = file;
    return smallest;
}

std::optional<HubFile> projectorFor(const Variant& model, const QList<HubFile>& files, const QString& repository) {
    static const QRegularExpression sees(R"(qwen_?3(-?vl|\.[5-9])|gemma-?[34](?!n)|smolvlm|lfm2(\.\d)?-vl)",
                                         QRegularExpression::CaseInsensitiveOption);
    const QString name = model.files.first().name();
    if (!(repository + u'/' + name).contains(sees))
        return std::nullopt;
    // F16 has all the precision that a tower needs, and is the file that every publisher offers.
    const auto rank = [](const HubFile& file) {
        return QStringList{"F32", "Q8_0", "BF16", "F16"}.indexOf(quantizationIn(file.name()));
    };
    std::optional<HubFile> best;
    for (const HubFile& file : files)
        if (file.name().contains("mmproj", Qt::CaseInsensitive) && file.path.endsWith(".gguf") &&
            mayBeProjectorOf(file.name().toStdString(), name.toStdString()) && (!best || rank(file) > rank(*best)))
            best = file;
    return best;
}

void removeHelpers(QList<Variant>& sets, const QString& repository) {
    sets.removeIf([](const Variant& set) { return namesAHelper(set.files.first().name()); });

    const auto isPlacedSo = [&repository](const Variant& set) {
        // A repository that is itself named like a helper, such as Eagle-7B, may hold a model with that name.
        return isPlacedAsHelper(set.name) &&
               (set.name.contains(u'/') || !isPlacedAsHelper(repository.section(u'/', 1)));
    };
    if (!std::ranges::all_of(sets, isPlacedSo))
        sets.removeIf(isPlacedSo);
    if (sets.isEmpty())
        return;

    // A model with a prediction head built in is larger than one without, and the head alone is far smaller.
    const Variant largest = std::ranges::max(sets, {}, bulkOf);
    const QSet<QString> ownWords = helperWordsIn(largest.name);
    sets.removeIf([&](const Variant& set) {
        return !ownWords.contains(helperWordsIn(set.name)) && bulkOf(set) < bulkOf(largest) / 2;
    });
}

} // namespace parlor::app
