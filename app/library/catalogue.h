#pragma once

#include "app/library/local_models.h"
#include "app/library/offer_list.h"
#include "app/speeds/speeds.h"

namespace parlor::app {

/// What Parlor suggests to someone with no model: a short list to download, or those that the computer has already.
/// The first row is the best that this computer runs well, and the second a tiny one.
class Catalogue : public parlor::app::OfferList {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::LocalModels* local READ local CONSTANT)
    Q_PROPERTY(bool downloading READ isDownloading NOTIFY progressChanged)
    Q_PROPERTY(QString progressText READ progressText NOTIFY progressChanged)
    /// Why the first row is recommended.
    Q_PROPERTY(QString reason READ reason NOTIFY suited)

public:
    struct Computer {
        std::uint64_t memory = 0;
        /// The bytes of weights that decoding goes through in a second.
        std::optional<double> speed = std::nullopt;
    };

    /// `file` is the list's JSON.
    Catalogue(const QString& file, Downloads& downloads, LocalModels& local);

    /// Until the speed is known, nothing is recommended that needs more than an ordinary laptop.
    void suit(const Computer& computer);
    /// Learns the speed from the models that have run, or else times the memory on another thread. Only the first call
    /// counts, so that the rows stay where they are.
    Q_INVOKABLE void measure(parlor::app::Speeds* speeds);

    LocalModels* local() const { return &local_; }
    bool isDownloading() const { return downloads()->isDownloading(); }
    QString progressText() const { return downloads()->progressText(); }
    QString reason() const;

signals:
    void progressChanged();
    void suited();

private:
    struct Entry {
        Offer offer;
        int recommendedFrom = 0; ///< The GB of memory that a computer is sold with; 0 if it is only listed.
    };

    qsizetype bestEntry() const;

    LocalModels& local_;
    QList<Entry> entries_; ///< Of two that may be recommended, the later is the better.
    Computer computer_;
    bool isMeasuring_ = false;
};

} // namespace parlor::app
