#include "app/library/catalogue.h"

#include "app/library/core/prospects.h"
#include "app/library/core/support.h"

#include <QJsonArray>

namespace parlor::app {

Catalogue::Catalogue(const QString& file, Downloads& downloads, LocalModels& local)
    : OfferList(downloads), local_(local) {
    QList<Offer> offers;
    for (const QJsonValue entry : jsonObjectIn(file).value("models").toArray()) {
        const HubModel model{entry["repository"].toString(), entry["quantization"].toString(safetensorsVariant)};
        const qint64 bytes = entry["bytes"].toInteger();
        offers << Offer{.model = model,
                        .name = entry["name"].toString(),
                        .bytes = bytes,
                        .label = entry["label"].toString(),
                        .summary = entry["summary"].toString(),
                        .warning = warningFor(model.variant, bytes, {}),
                        .activeBytes = entry["activeBytes"].toInteger(bytes)};
    }
    setOffers(offers);
    connect(&downloads, &Downloads::changed, this, &Catalogue::progressChanged);
    connect(&downloads, &Downloads::progressChanged, this, &Catalogue::progressChanged);
}

} // namespace parlor::app
