#include "app/library/core/variants.h"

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
        R"((config|generation_config|quantize_config|tokenizer|tokenizer_config|special_tokens_map)\.json)"));
    return names.match(path).hasMatch();
}

/// Each is named by its path for now, without a part's number.
QList<Variant> ggufModelsAmong(const QList<HubFile>& files) {
    static const QRegularExpression pattern(R"(^((?:.*/)?[^./\\][^/\\]*?)(?:-\d{5}-of-(\d{5}))?\.gguf$)", anyCase);
    QMap<std::pair<QString, int>, QList<HubFile>> sets;
    for (const HubFile& file : files)
        if (const auto match = pattern.match(file.path); match.hasMatch() && !namesAnAccessory(file.name()))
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

bool namesAnAccessory(const QString& fileName) {
    static const QRegularExpression pattern(R"(mmproj|^ggml-vocab-|^imatrix|\.imatrix\.gguf$)", anyCase);
    return fileName.contains(pattern);
}

QList<Variant> variantsIn(const QJsonArray& listing) {
    QList<HubFile> files;
    for (const QJsonValue entry : listing)
        if (entry["type"] == "file")
            files << toFile(entry.toObject());
    std::ranges::sort(files, {}, &HubFile::path);

    QList<Variant> variants = ggufModelsAmong(files);
    nameByQuantization(variants);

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
            if (file.path == choice || file.path.startsWith(choice + u'/'))
                return &variant;
    return nullptr;
}

const Variant& usualVariant(const QList<Variant>& variants) {
    for (const char* name : {"MXFP4", "Q4_K_M", "Q4_K_S", "Q4_0", "IQ4_XS", "Q5_K_M", "Q6_K", "Q8_0", "safetensors"})
        if (const Variant* variant = findVariant(variants, name))
            return *variant;
    const auto runs = std::ranges::find_if(variants, [](const Variant& variant) { return canDecode(variant.name); });
    return runs != variants.end() ? *runs : variants.first();
}

} // namespace parlor::app
