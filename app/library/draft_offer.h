#pragma once

#include "app/library/offer_list.h"
#include "engine/session/engine.h"

namespace parlor::app {

/// The small model to download so that the loaded one can guess ahead: one row, or none.
class DraftOffer : public parlor::app::OfferList {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

public:
    /// `file` is the catalogue's JSON.
    DraftOffer(const QString& file, Downloads& downloads);

    /// Null where no model is loaded, or no draft would be used.
    void suit(const ModelInfo* model);
    /// Whether the download that lies there is the one on offer.
    bool isOfferedAt(const QString& path) const { return index(0).data(Path) == path; }

private:
    struct Draft {
        Offer offer;
        QStringList architectures;
        int vocabulary = 0;
    };

    QList<Draft> drafts_;
};

} // namespace parlor::app
