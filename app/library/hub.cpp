#include "app/library/hub.h"

#include "engine/base/error.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace parlor::app {
namespace {

struct Hub {
    Q_DECLARE_TR_FUNCTIONS(Hub)
};

/// The names become paths on this computer, so only plain ones in the repository's top folder can match.
QRegularExpression namesFor(const HubModel& model) {
    const QString pattern =
        model.quantization.isEmpty()
            ? R"(model(-\d+-of-\d+)?\.safetensors|model\.safetensors\.index\.json|chat_template\.jinja|)"
              R"((config|generation_config|tokenizer|tokenizer_config|special_tokens_map)\.json)"
            : R"((?!mmproj)[\w.+-]+[.-])" + QRegularExpression::escape(model.quantization) + R"((-\d+-of-\d+)?\.gguf)";
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern), QRegularExpression::CaseInsensitiveOption);
}

/// A large file's own "oid" is that of its Git LFS pointer.
HubFile toFile(const QJsonObject& entry) {
    const bool large = entry["lfs"].isObject();
    const QJsonObject described = large ? entry["lfs"].toObject() : entry;
    return {entry["path"].toString(), described["size"].toInteger(),
            large ? HubFile::Hash::Sha256 : HubFile::Hash::GitBlob,
            QByteArray::fromHex(described["oid"].toString().toLatin1()).toHex()};
}

} // namespace

QString hubEndpoint() {
    QString endpoint = qEnvironmentVariable("HF_ENDPOINT");
    while (endpoint.endsWith(u'/'))
        endpoint.chop(1);
    return endpoint.isEmpty() ? "https://huggingface.co" : endpoint;
}

QUrl listingUrl(const QString& endpoint, const HubModel& model) {
    return {endpoint + "/api/models/" + model.repository + "/tree/main"};
}

QUrl fileUrl(const QString& endpoint, const HubModel& model, const HubFile& file) {
    return {endpoint + u'/' + model.repository + "/resolve/main/" + QUrl::toPercentEncoding(file.name)};
}

QList<HubFile> neededFiles(const HubModel& model, const QByteArray& listing) {
    const QJsonDocument document = QJsonDocument::fromJson(listing);
    if (!document.isArray())
        throw Error(Hub::tr("The hub's answer was not a list of files. A proxy or a network's sign-in page may be "
                            "in the way.")
                        .toStdString());

    const QRegularExpression names = namesFor(model);
    QList<HubFile> files;
    bool hasWeights = false;
    for (const QJsonValue entry : document.array()) {
        const HubFile file = toFile(entry.toObject());
        if (entry["type"] != "file" || !names.match(file.name).hasMatch())
            continue;
        hasWeights |= !model.quantization.isEmpty() || file.name.endsWith(".safetensors");
        files << file;
    }
    if (!hasWeights)
        throw Error(Hub::tr("%1 has no %2 weights.")
                        .arg(model.repository, model.quantization.isEmpty() ? "safetensors" : model.quantization)
                        .toStdString());
    return files;
}

QString describeRefusal(const HubModel& model, int status) {
    QString message = Hub::tr("The hub could not serve %1 (HTTP %2). Try again later.");
    if (status == 401 || status == 403)
        message = Hub::tr("The hub refused access to %1 (HTTP %2). It may be private, gated or blocked here.");
    else if (status == 404)
        message = Hub::tr("The hub has no %1, or not all of its files (HTTP %2).");
    else if (status == 429)
        message = Hub::tr("The hub is limiting requests for %1 (HTTP %2). Try again in a few minutes.");
    return message.arg(model.repository, QString::number(status));
}

} // namespace parlor::app
