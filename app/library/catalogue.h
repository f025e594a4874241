#pragma once

#include "app/library/local_models.h"
#include "app/library/offer_list.h"

namespace parlor::app {

/// What Parlor suggests to someone with no model: a short list to download, or those that the computer has already.
class Catalogue : public parlor::app::OfferList {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::LocalModels* local READ local CONSTANT)
    Q_PROPERTY(bool downloading READ isDownloading NOTIFY progressChanged)
    Q_PROPERTY(QString progressText READ progressText NOTIFY progressChanged)

public:
    /// `file` is the list's JSON.
    Catalogue(const QString& file, Downloads& downloads, LocalModels& local);

    LocalModels* local() const { return &local_; }
    bool isDownloading() const { return downloads()->isDownloading(); }
    QString progressText() const { return downloads()->progressText(); }

signals:
    void progressChanged();

private:
    LocalModels& local_;
};

} // namespace parlor::app
