#include "app/library/core/prospects.h"

#include "app/library/core/helper_files.h"
#include "app/library/core/hub.h"
#include "app/library/core/support.h"
#include "app/library/core/variants.h"
#include "engine/session/engine.h"
#include "engine/session/memory_plan.h"
#include "engine/session/model_checks.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace parlor::app {
namespace {

struct Prospects {
    Q_DECLARE_TR_FUNCTIONS(Prospects)
};

} // namespace

Fit fitOf(qint64 weightBytes, qint64 heldBytes) {
    const MemoryNeed need{.weights = static_cast<std::uint64_t>(weightBytes)};
    if (!need.fitsIn(installedMemory()))
        return Fit::TooLarge;
    return need.fitsIn(freeMemory() + heldBytes) ? Fit::Fits : Fit::Tight;
}

QString describeFit(Fit fit) {
    if (fit == Fit::TooLarge)
        return Prospects::tr("Larger than the memory");
    return fit == Fit::Tight ? Prospects::tr("Needs more free memory") : Prospects::tr("Fits in memory");
}

bool canDecode(const QString& variant) {
    // Q4_K_M is a mix around the type Q4_K, and publishers add endings of their own. Q4_0_4_4 is not Q4_0.
    static const QRegularExpression trimmings(R"(^UD-|(?<=_K)_\w+$|(?<=_[01]|_XS|_NL)_[A-Z]\w*$|_MOE$|(?<=^F)P)");
    const QString type = quantizationIn(variant).remove(trimmings);
    // A publisher's own name, such as Q4_KM or UD-Q8_K_XL, does not tell the type, so it passes until the header is
    // read. So do the mixes IQ2_M, IQ3_M and IQ3_XS.
    static const QRegularExpression known(R"(^((?!IQ2_M$|IQ3_(M|XS)$)[IT]Q|Q[1-6]_K$|Q\d(_\d)+$))");
    return !type.contains(known) || decodesWeightType(type.toStdString());
}

QString obstacleIn(const QJsonObject& description, bool isGguf) {
    const QString task = description["pipeline_tag"].toString();
    const QJsonObject config = description["config"].toObject();
    const QString architecture = (isGguf ? description["gguf"]["architecture"] : config["model_type"]).toString();
    if (task == "feature-extraction" || task == "sentence-similarity")
        return embedsWithArchitecture(architecture.toStdString())
                   ? QString()
                   : Prospects::tr(
                         "It is an embedding model, which cannot chat, and of no kind that Parlor searches with.");
    // The headers tell whether it has the head for that.
    if (task == "text-ranking" && embedsWithArchitecture(architecture.toStdString()))
        return {};

    // A multimodal wrapper may hold a text model of another name, which the description leaves out.
    const bool mayWrap = !isGguf && task == "image-text-to-text";
    // The hub describes one of a repository's GGUF files, which may be a helper.
    const bool isOfAHelper = isGguf && isHelperArchitecture(architecture);
    if (!architecture.isEmpty() && !mayWrap && !isOfAHelper && !runsArchitecture(architecture.toStdString()))
        return Prospects::tr("Parlor cannot run its architecture, “%1”.").arg(architecture);
    if (isGguf)
        return {};

    // The hub's description may omit the format of compressed-tensors, and then nothing can be said.
    const QJsonValue method = config["quantization_config"]["quant_method"];
    if (method == "compressed-tensors" && !config["quantization_config"]["format"].isString())
        return {};
    try {
        checkQuantization(QJsonDocument(config).toJson(QJsonDocument::Compact).toStdString());
        return {};
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
}

QString obstacleTo(const QString& variant, const QJsonObject& description) {
    QStringList obstacles{obstacleIn(description, variant != safetensorsVariant)};
    if (!canDecode(variant))
        obstacles << Prospects::tr("Parlor cannot run %1 weights.").arg(quantizationIn(variant));
    return obstacles.join(u' ').trimmed();
}

QString warningFor(const QString& variant, qint64 bytes, const QJsonObject& description) {
    QStringList warnings{obstacleTo(variant, description)};
    if (fitOf(bytes) == Fit::TooLarge)
        warnings << Prospects::tr(
                        "It takes %1, and this computer has %2 of memory, so it would run from the disk, very "
                        "slowly.")
                        .arg(describeSize(bytes), describeSize(static_cast<qint64>(installedMemory())));
    return warnings.join(u' ').trimmed();
}

} // namespace parlor::app
