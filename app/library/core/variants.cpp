#include "app/library/core/variants.h"

#include "app/library/core/helper_files.h"
#include "app/library/core/hub.h"
#include "app/library/core/prospects.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QMap>
#include <QRegularExpression>

namespace parlor::app {
namespace {

constexpr auto anyCase = QRegularExpression::CaseInsensitiveOption;

/// A large file's own "oid" is that of its Git LFS pointer.
HubFile toFile(const QJsonObject& entry) {
    const bool large = entry["lfs"].isObject();
    const QJsonObject described = large ? entry["lfs"].toObject() : entry;
    return {entry["path"].toString(), described["size"].toInteger(),
            large ? HubFile::Hash::Sha256 : HubFile::Hash::GitBlob,
            QByteArray::fromHex(described["oid"].toString().toLatin1()).toHex()};
}

bool belongsToSafetensors(const QString& path) {
    static const QRegularExpression names(QRegularExpression::anchoredPattern(
        R"(model([\w.-]*-\d+-of-\d+)?\.safetensors|model\.safetensors\.index\.json|chat_template\.(jinja|json)|)"
        R"((modules|sentence_bert_config|config_sentence_transformers)\.json|)"
        R"(((generation_|quantize_|tokenizer_|processor_|preprocessor_)?config|tokenizer|special_tokens_map)\.json)"));
    return names.match(path).hasMatch() || path == HubFile::poolingSettings;
}

/// Each is named by its path for now, without a part's number.
QList<Variant> ggufModelsAmong(const QList<HubFile>& files) {
    static const QRegularExpression pattern(R"(^((?:.*/)?[^./\\][^/\\]*?)(?:-\d{5}-of-(\d{5}))?\.gguf$)", anyCase);
    QMap<std::pair<QString, int>, QList<HubFile>> sets;
    for (const HubFile& file : files)
        if (const auto match = pattern.match(file.path); match.hasMatch())
            sets[{match.captured(1), std::max(match.captured(2).toInt(), 1)}] << file;

    QList<Variant> models;
    for (const auto& [key, parts] : sets.asKeyValueRange()) {
        // Some repositories have a model both whole and split.
        const bool repeats = !models.isEmpty() && models.last().name == key.first;
        if (parts.size() == key.second && !repeats)
            models << Variant{key.first, parts};
    }
    return models;
}

/// Where several have one quantisation, the plainest path takes its name.
void nameByQuantization(QList<Variant>& models) {
    static const QRegularExpression unsafe(R"([^\w.+-])");
    std::ranges::stable_sort(models, {},
                             [](const Variant& model) { return std::pair(model.name.count(u'/'), model.name.size()); });
    QStringList taken{safetensorsVariant};
    for (Variant& model : models) {
        const QString quantization = quantizationIn(model.name);
        if (!quantization.isEmpty() && !taken.contains(quantization))
            model.name = quantization;
        model.name.replace(unsafe, "_");
        while (taken.contains(model.name, Qt::CaseInsensitive))
            model.name += u'_';
        taken << model.name;
    }
}

/// Of those whose file has the quantisation in its name, the one with the plainest name.
const Variant* findQuantization(const QList<Variant>& variants, const QString& quantization) {
    if (bitsIn(quantization) == 0)
        return nullptr;
    // Q4_K_M may be spelt q4km. Q4_K is not the start of Q4_K_M, nor Q4_0 of Q4_0_4_4, nor MXFP4 of MXFP4_MOE.
    const QString spellings = QRegularExpression::escape(quantization).replace(u'_', "[_.-]?");
    const QRegularExpression pattern(R"((?<![a-z\d]))" + spellings + R"((?![a-z\d]|[_-](K|X?[SML]|\d|MOE)(?![a-z\d])))",
                                     anyCase);
    const Variant* plainest = nullptr;
    for (const Variant& variant : variants)
        if (variant.files.first().path.contains(pattern) && bitsIn(variant.name) == bitsIn(quantization) &&
            (plainest == nullptr || variant.name.size() < plainest->name.size()))
            plainest = &variant;
    return plainest;
}

} // namespace

qint64 Variant::bytes() const {
    qint64 sum = 0;
    for (const HubFile& file : files)
        sum += file.size;
    return sum;
}

QString quantizationIn(const QString& fileName) {
    static const QRegularExpression pattern(
        R"((?<![a-z\d])(UD-)?([IT]?Q\d(_[a-z\d]{1,3}){1,3}|BF16|FP?16|FP?32|(MX|NV)FP4(_MOE)?)(?![a-z\d]))", anyCase);
    QString last;
    for (const auto& match : pattern.globalMatch(fileName))
        last = match.captured().toUpper();
    return last;
}

int bitsIn(const QString& fileName) {
    static const QRegularExpression pattern(
        R"((?<![a-z\d])(?|[IT]?Q([1-8])(?!\d)|(?:B?F|FP)(16|32)(?![a-z\d])|(?:MXFP|NVFP|INT)([48])|([2-8])-?bit))",
        anyCase);
    const QString quantization = quantizationIn(fileName);
    int bits = 0;
    for (const auto& match : pattern.globalMatch(quantization.isEmpty() ? fileName : quantization))
        bits = match.captured(1).toInt();
    return bits;
}

QList<Variant> variantsIn(const QJsonArray& listing, const QString& repository) {
    QList<HubFile> files;
    for (const QJsonValue entry : listing)
        if (entry["type"] == "file")
            files << toFile(entry.toObject());
    std::ranges::sort(files, {}, &HubFile::path);

    QList<Variant> variants = ggufModelsAmong(files);
    removeHelpers(variants, repository);
    nameByQuantization(variants);
    for (Variant& variant : variants)
        for (const auto& helper : {headFor(variant, files), projectorFor(variant, files, repository)})
            if (helper)
                variant.files << *helper;

    files.removeIf([](const HubFile& file) { return !belongsToSafetensors(file.path); });
    if (std::ranges::any_of(files, [](const HubFile& file) { return file.path.endsWith(".safetensors"); }))
        variants << Variant{safetensorsVariant, files};
    std::ranges::stable_sort(variants, {}, &Variant::bytes);
    return variants;
}

const Variant* findVariant(const QList<Variant>& variants, const QString& choice) {
    for (const Variant& variant : variants)
        if (variant.name.compare(choice, Qt::CaseInsensitive) == 0)
            return &variant;
    for (const Variant& variant : variants)
        for (const HubFile& file : variant.files)
            if ((file.path == choice || file.path.startsWith(choice + u'/')) && !namesAHelper(file.name()))
                return &variant;
    // If the user named a file, no other may take its place.
    return choice.endsWith(".gguf", Qt::CaseInsensitive) ? nullptr : findQuantization(variants, choice);
}

const Variant& usualVariant(const QList<Variant>& variants) {
    const auto runs = [](const Variant& variant) { return canDecode(variant.name); };
    for (const int bits : {4, 5, 6, 8}) {
        for (const char* name : {"MXFP4", "Q4_K_M", "Q4_K_S", "Q4_0", "Q4_K_XL", "Q5_K_M", "Q6_K", "Q8_0"})
            if (const Variant* variant = bitsIn(name) == bits ? findVariant(variants, name) : nullptr)
                return *variant;
        for (const Variant& variant : variants)
            if (bitsIn(variant.name) == bits && runs(variant))
                return variant;
    }
    if (const Variant* folder = findVariant(variants, safetensorsVariant))
        return *folder;
    const auto smallest = std::ranges::find_if(variants, runs);
    return smallest != variants.end() ? *smallest : variants.first();
}

} // namespace parlor::app
