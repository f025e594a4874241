#include "app/library/core/verdicts.h"

#include "app/library/core/helper_files.h"
#include "app/library/core/support.h"
#include "app/storage/saving.h"
#include "engine/base/system/replace_file.h"
#include "engine/formats/wrong_kind.h"
#include "engine/session/embedder.h"
#include "engine/session/model_checks.h"

#include <QDir>
#include <QLocale>
#include <QStandardPaths>

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

/// The cache is dropped when the program's version changes, since its verdicts may.
constexpr auto cacheVersion = "5 " PARLOR_VERSION;

qint64 folderChangeOf(const FoundModel& model) {
    return QFileInfo(QFileInfo(model.path).path()).lastModified().toMSecsSinceEpoch();
}

QString keyOf(const FoundModel& model) {
    return QString("%1 %2 ").arg(model.bytes).arg(model.changed) + model.path;
}

/// A model that was never trained to embed runs, and finds nothing.
void askAboutEmbedding(const FoundModel& model, Verdict& verdict) try {
    const EmbedderFile file(pathOf(model.path));
    verdict.architecture = QString::fromStdString(file.info().architecture);
    verdict.embedderWeights = file.info().statesPooling ? static_cast<qint64>(file.info().layerWeights) : 0;
    verdict.ranks = file.info().ranks;
} catch (const Error& error) {
    verdict.problem += u' ' + QString::fromUtf8(error.what()).replace(model.path + u' ', "It ");
}

} // namespace

Verdict askTheEngine(const FoundModel& model) {
    // The name tells Q4_K_M from Q4_K_S, which the tensors' commonest type does not.
    const bool isFolder = QFileInfo(model.path).isDir();
    Verdict verdict{.quantization = isFolder ? QString() : quantizationIn(model.name)};
    try {
        const ModelFile file(pathOf(model.path));
        const ModelInfo& info = file.info();
        verdict.architecture = QString::fromStdString(info.architecture);
        if (verdict.quantization.isEmpty())
            verdict.quantization = QString::fromStdString(info.weightType);
        verdict.parameters = static_cast<qint64>(info.parameters);
        verdict.weightBytes = static_cast<qint64>(info.weightBytes);
        verdict.activeBytes = static_cast<qint64>(info.activeBytes);
        verdict.vocabulary = info.vocabulary;
        verdict.towerBytes = info.eyesight ? static_cast<qint64>(info.eyesight->bytes()) : 0;
        if (!isFolder)
            verdict.folderChanged = folderChangeOf(model);
    } catch (const WrongKind& error) {
        // The model's row already shows which model is meant, and has no room for the advice.
        verdict.problem = "It " + QString::fromStdString(error.verdict());
        verdict.isAccessory = error.kind() == WrongKind::Kind::Accessory;
        if (isEmbeddingModel(pathOf(model.path)))
            askAboutEmbedding(model, verdict);
    } catch (const std::exception& error) {
        verdict.problem = QString::fromUtf8(error.what());
        if (verdict.problem.startsWith(model.path + u' '))
            verdict.problem.replace(0, model.path.size(), "It");
        verdict.problem.replace(model.path + u'/', "").replace(model.path, "this model");
    }
    // A prediction head may have its model's architecture, and lack only the tensors.
    if (!verdict.runs() && !isFolder && (isPlacedAsHelper(model.path) || holdsAHelper(model.path)))
        verdict.isAccessory = true;
    verdict.isAccessory = verdict.isAccessory && !model.download;
    return verdict;
}

Verdicts::Verdicts() : file_(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/library.json") {
    keepPrivate(pathOf(file_));
    if (const QJsonObject cache = jsonObjectIn(file_); cache["version"] == cacheVersion)
        stored_ = cache["models"].toObject();
}

std::optional<Verdict> Verdicts::recall(const FoundModel& model) const {
    const QJsonValue entry = stored_[keyOf(model)];
    if (!entry.isObject())
        return std::nullopt;
    return Verdict{
        entry["architecture"].toString(),   entry["quantization"].toString(),     entry["parameters"].toInteger(),
        entry["weightBytes"].toInteger(),   entry["problem"].toString(),          entry["activeBytes"].toInteger(),
        entry["isAccessory"].toBool(),      entry["vocabulary"].toInt(),          entry["towerBytes"].toInteger(),
        entry["folderChanged"].toInteger(), entry["embedderWeights"].toInteger(), entry["ranks"].toBool()};
}

Verdict Verdicts::judge(const FoundModel& model) {
    // A refused model is checked again, since that is quick and the cause may have passed.
    const auto recalled = recall(model);
    const bool holds = recalled && (recalled->runs() || recalled->embeds()) &&
                       (recalled->folderChanged == 0 || recalled->folderChanged == folderChangeOf(model));
    Verdict verdict = holds ? *recalled : askTheEngine(model);
    judged_[keyOf(model)] = QJsonObject{{"architecture", verdict.architecture},
                                        {"quantization", verdict.quantization},
                                        {"parameters", verdict.parameters},
                                        {"weightBytes", verdict.weightBytes},
                                        {"problem", verdict.problem},
                                        {"activeBytes", verdict.activeBytes},
                                        {"isAccessory", verdict.isAccessory},
                                        {"vocabulary", verdict.vocabulary},
                                        {"towerBytes", verdict.towerBytes},
                                        {"folderChanged", verdict.folderChanged},
                                        {"embedderWeights", verdict.embedderWeights},
                                        {"ranks", verdict.ranks}};
    return verdict;
}

void Verdicts::save() const {
    if (judged_ == stored_)
        return;
    try {
        saveFile(file_, QJsonDocument(QJsonObject{{"version", cacheVersion}, {"models", judged_}}).toJson());
    } catch (const Error& error) {
        spdlog::warn("{} The models will be checked again next time.", error.what());
    }
}

QString describeParameterCount(qint64 parameters) {
    const auto count = static_cast<double>(parameters);
    if (count >= 999.5e6)
        return QLocale().toString(count / 1e9, 'f', 1) + u'B';
    return count >= 1e6 ? QLocale().toString(count / 1e6, 'f', 0) + u'M'
                        : QLocale().toString(count / 1e3, 'f', 0) + u'K';
}

} // namespace parlor::app
