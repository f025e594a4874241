#include "app/library/catalogue.h"

#include "app/library/core/support.h"
#include "engine/session/tuning.h"

#include <QJsonArray>
#include <QtConcurrentRun>

namespace parlor::app {
namespace {

/// In tokens a second. People read at about the first, and a larger model is worth its download only with more.
constexpr double readingPace = 5;
constexpr double comfortablePace = 8;
constexpr int ordinaryLaptopGigabytes = 8;
/// The system sees less memory than was sold, since the firmware and the graphics keep some.
constexpr double bytesOfASoldGigabyte = 0.85e9;

} // namespace

Catalogue::Catalogue(const QString& file, Downloads& downloads, LocalModels& local)
    : OfferList(downloads), local_(local) {
    for (const QJsonValue entry : jsonObjectIn(file).value("models").toArray())
        entries_ << Entry{offerFrom(entry), entry["recommendedFrom"].toInt()};
    suit({installedMemory()});
    connect(&downloads, &Downloads::changed, this, &Catalogue::progressChanged);
    connect(&downloads, &Downloads::progressChanged, this, &Catalogue::progressChanged);
}

void Catalogue::suit(const Computer& computer) {
    computer_ = computer;
    QList<Offer> offers;
    for (const Entry& entry : std::as_const(entries_))
        offers << entry.offer;
    if (const qsizetype best = bestEntry(); best >= 0) {
        offers[best].label = tr("Recommended");
        offers.move(best, 0);
    }
    setOffers(offers);
    emit suited();
}

/// Where none is good enough, the smallest that may be recommended.
qsizetype Catalogue::bestEntry() const {
    qsizetype best = -1;
    for (qsizetype at = 0; at < entries_.size(); ++at) {
        const auto& [offer, gigabytes] = entries_[at];
        const bool fits = gigabytes * bytesOfASoldGigabyte <= static_cast<double>(computer_.memory);
        const bool isOrdinary = gigabytes <= ordinaryLaptopGigabytes;
        const double needed = (isOrdinary ? readingPace : comfortablePace) * static_cast<double>(offer.activeBytes);
        const bool isQuick = computer_.speed ? *computer_.speed >= needed : isOrdinary;
        if (gigabytes > 0 && (best < 0 || (fits && isQuick)))
            best = at;
    }
    return best;
}

void Catalogue::measure(Speeds* speeds) {
    if (computer_.speed || std::exchange(isMeasuring_, true))
        return;
    // What a token reads of a model that might be recommended, since the nearest in size says most.
    constexpr double typicalBytes = 3e9;
    if (const double tokens = speeds->expectedTokensPerSecond({}, typicalBytes); tokens > 0)
        return suit({computer_.memory, tokens * typicalBytes});
    QtConcurrent::run(estimateDecodingSpeed).then(this, [this](double speed) {
        if (!computer_.speed)
            suit({computer_.memory, speed});
    });
}

QString Catalogue::reason() const {
    const QString memory = describeSize(static_cast<qint64>(computer_.memory));
    const double tokens = computer_.speed.value_or(0) / index(0).data(ActiveBytes).toDouble();
    if (tokens < 1)
        return tr("Recommended for this computer's %1 of memory.").arg(memory);
    return tr("Recommended for this computer's %1 of memory and its speed: about %L2 tokens/s.")
        .arg(memory)
        .arg(qRound(tokens));
}

} // namespace parlor::app
