#pragma once

#include <QList>
#include <QString>
#include <QUrl>

/// What Parlor knows of the Hugging Face hub's addresses and answers. Nothing here touches the network.
namespace parlor::app {

/// A model on the hub.
struct HubModel {
    QString repository;        ///< "owner/name".
    QString quantization = {}; ///< Picks a GGUF file, as in "Q4_K_M". Empty for a safetensors folder.
};

struct HubFile {
    enum class Hash { Sha256, GitBlob };

    QString name;
    qint64 size = 0;
    Hash kind = Hash::Sha256;
    QByteArray hash; ///< In hexadecimal.
};

/// HF_ENDPOINT, or the public hub.
QString hubEndpoint();

QUrl listingUrl(const QString& endpoint, const HubModel& model);
QUrl fileUrl(const QString& endpoint, const HubModel& model, const HubFile& file);

/// The files that the model needs, out of its repository's listing. Throws an Error if they are not there.
QList<HubFile> neededFiles(const HubModel& model, const QByteArray& listing);

/// What an HTTP status of 400 or more means to the user.
QString describeRefusal(const HubModel& model, int status);

} // namespace parlor::app
