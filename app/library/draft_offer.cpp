#include "app/library/draft_offer.h"

#include "app/library/core/drafts.h"
#include "app/library/core/support.h"

#include <QJsonArray>

namespace parlor::app {

DraftOffer::DraftOffer(const QString& file, Downloads& downloads) : OfferList(downloads) {
    for (const QJsonValue entry : jsonObjectIn(file).value("drafts").toArray())
        drafts_ << Draft{offerFrom(entry), entry["architectures"].toVariant().toStringList(),
                         entry["vocabulary"].toInt()};
}

void DraftOffer::suit(const ModelInfo* model) {
    const bool wantsOne = model != nullptr && model->drafter.empty() && !model->hasPredictionHead;
    const auto suits = [&](const Draft& draft) {
        return wantsOne && draft.architectures.contains(QString::fromStdString(model->architecture)) &&
               hasLikeVocabulary(draft.vocabulary, *model) &&
               static_cast<double>(draft.offer.activeBytes) <= dearestGuess * static_cast<double>(model->activeBytes);
    };
    const auto found = std::ranges::find_if(drafts_, suits);
    setOffers(found != drafts_.end() ? QList{found->offer} : QList<Offer>());
}

} // namespace parlor::app
