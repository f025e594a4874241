#include "app/library/offer_list.h"

#include "app/library/core/prospects.h"
#include "app/library/core/support.h"

namespace parlor::app {

Offer offerFrom(const QJsonValue& entry) {
    const HubModel model{entry["repository"].toString(), entry["quantization"].toString(safetensorsVariant)};
    const qint64 bytes = entry["bytes"].toInteger();
    const qint64 towerBytes = entry["towerBytes"].toInteger();
    const QString sees = towerBytes > 0 ? u' ' + OfferList::tr("It sees pictures.") : QString();
    return {.model = model,
            .name = entry["name"].toString(),
            .bytes = bytes + towerBytes,
            .label = entry["label"].toString(),
            .summary = entry["summary"].toString() + sees,
            .warning = warningFor(model.variant, bytes, {}),
            .activeBytes = entry["activeBytes"].toInteger(bytes)};
}

OfferList::OfferList(Downloads& downloads) : downloads_(downloads) {
    connect(&downloads, &Downloads::changed, this, &OfferList::allChanged);
}

int OfferList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(offers_.size());
}

QVariant OfferList::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Offer& offer = offers_[index.row()];
    const Downloads::State state = downloads_.stateOf(offer.model);
    switch (role) {
    case Name:
        return offer.name;
    case Label:
        return offer.label;
    case Summary:
        return offer.summary;
    case Size:
        if (state.remains)
            return DownloadProgress{.received = state.remains->arrivedBytes, .total = state.remains->bytes}.describe();
        return offer.bytes > 0 ? describeSize(offer.bytes) : QString();
    case Warning:
        return state.warning.isEmpty() ? offer.warning : state.warning;
    case Problem:
        return state.problem;
    case Phase:
        return static_cast<int>(state.phase);
    case Path:
        return state.path;
    case ActiveBytes:
        return offer.activeBytes;
    default:
        return {};
    }
}

QHash<int, QByteArray> OfferList::roleNames() const {
    return {{Name, "name"},   {Label, "label"},     {Summary, "summary"},
            {Size, "size"},   {Warning, "warning"}, {Problem, "problem"},
            {Phase, "phase"}, {Path, "path"},       {ActiveBytes, "activeBytes"}};
}

void OfferList::setOffers(const QList<Offer>& offers) {
    // A reset would take the keyboard's focus from a row's button.
    const auto id = [](const Offer& offer) { return offer.model.id(); };
    if (std::ranges::equal(offers, offers_, {}, id, id)) {
        offers_ = offers;
        allChanged();
        return;
    }
    beginResetModel();
    offers_ = offers;
    endResetModel();
}

void OfferList::download(int row) {
    if (hasIndex(row, 0))
        downloads_.start(modelAt(row), !index(row).data(Warning).toString().isEmpty());
}

void OfferList::pause(int row) {
    downloads_.pause(modelAt(row));
}

void OfferList::allChanged() {
    if (!offers_.isEmpty())
        emit dataChanged(index(0), index(rowCount() - 1));
}

} // namespace parlor::app
