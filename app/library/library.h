#pragma once

#include "app/library/catalogue.h"
#include "app/library/core/library_settings.h"
#include "app/library/draft_offer.h"
#include "app/library/hub_browser.h"

namespace parlor::app {

/// The model library as the window sees it: its lists, its settings, and deleting.
class Library : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::LocalModels* local READ local CONSTANT)
    Q_PROPERTY(parlor::app::OfferList* unfinished READ unfinished CONSTANT)
    Q_PROPERTY(parlor::app::Catalogue* catalogue READ catalogue CONSTANT)
    Q_PROPERTY(parlor::app::DraftOffer* draftOffer READ draftOffer CONSTANT)
    /// Small embedding models. The first suits the user's language.
    Q_PROPERTY(parlor::app::OfferList* embedderOffers READ embedderOffers CONSTANT)
    Q_PROPERTY(parlor::app::HubBrowser* hub READ hub CONSTANT)

    Q_PROPERTY(QString downloadFolder READ downloadFolder NOTIFY settingsChanged)
    Q_PROPERTY(bool hasDefaultFolder READ hasDefaultFolder NOTIFY settingsChanged)
    Q_PROPERTY(bool hasToken READ hasToken NOTIFY settingsChanged)
    Q_PROPERTY(bool tokenIsFromEnvironment READ tokenIsFromEnvironment CONSTANT)
    /// Which token is in use, if any.
    Q_PROPERTY(QString tokenStatus READ tokenStatus NOTIFY settingsChanged)
    Q_PROPERTY(QString hubHost READ hubHost CONSTANT)
    /// Why a setting could not be changed, or a download deleted.
    Q_PROPERTY(QString problem MEMBER problem_ NOTIFY problemChanged)

public:
    /// Starts looking for models, on another thread.
    Library();

    LocalModels* local() { return &local_; }
    OfferList* unfinished() { return &unfinished_; }
    Catalogue* catalogue() { return &catalogue_; }
    DraftOffer* draftOffer() { return &draftOffer_; }
    OfferList* embedderOffers() { return &embedderOffers_; }
    HubBrowser* hub() { return &browser_; }

    /// Each takes a row of its list, and does nothing to a model that Parlor did not download.
    Q_INVOKABLE void removeLocal(int row);
    Q_INVOKABLE void removeUnfinished(int row);

    /// Takes the path of a model that has been opened, which may be in none of the library's folders.
    void adopt(const QString& path);

    /// An empty one is the default.
    Q_INVOKABLE void setDownloadFolder(const QString& folder);
    Q_INVOKABLE void addFolder(const QString& folder);
    /// Also takes the path of an adopted model. No file is deleted.
    Q_INVOKABLE void removeFolder(const QString& folder);
    /// An empty one is forgotten. QML cannot read it back.
    Q_INVOKABLE void setToken(const QString& token);

    QString downloadFolder() const { return settings_.downloadFolder(); }
    bool hasDefaultFolder() const { return downloadFolder() == defaultDownloadFolder(); }
    bool hasToken() const { return !settings_.token().isEmpty(); }
    bool tokenIsFromEnvironment() const;
    QString tokenStatus() const;
    QString hubHost() const;

signals:
    void settingsChanged();
    void problemChanged();
    void downloaded(const QString& path);
    void downloadFailed(const QString& problem);

private:
    QCoro::Task<> remove(OwnDownload download);
    void change(const std::function<void()>& setting);
    void report(const QString& problem);
    void listUnfinished();

    LibrarySettings settings_;
    HubClient client_{hubEndpoint(), settings_};
    Downloads downloads_{client_, settings_};
    LocalModels local_{settings_};
    OfferList unfinished_{downloads_};
    Catalogue catalogue_{":/catalogue.json", downloads_, local_};
    DraftOffer draftOffer_{":/catalogue.json", downloads_};
    OfferList embedderOffers_{downloads_};
    HubBrowser browser_{client_, downloads_};
    QString problem_;
};

} // namespace parlor::app
