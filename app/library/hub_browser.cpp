#include "app/library/hub_browser.h"

#include "app/library/core/prospects.h"

namespace parlor::app {
namespace {

QString describeVariant(const Variant& variant) {
    if (variant.name == safetensorsVariant)
        return HubBrowser::tr("A Hugging Face folder: weights, settings and tokenizer");
    const QString file = variant.files.first().path;
    return variant.files.size() == 1
               ? file
               : HubBrowser::tr("%1, and %2 more").arg(file, QString::number(variant.files.size() - 1));
}

/// The one that was asked for, or else the usual one, comes first, and those with a warning last.
QList<Offer> offersIn(const Repository& repository, const HubModel& asked) {
    const Variant* named = findVariant(repository.variants, asked.variant);
    const Variant& first = named != nullptr ? *named : usualVariant(repository.variants);
    QList<Offer> offers;
    for (const Variant& variant : repository.variants)
        offers << Offer{.model = {asked.repository, variant.name, asked.revision},
                        .name = variant.name,
                        .bytes = variant.bytes(),
                        .summary = describeVariant(variant),
                        .warning = warningFor(variant.name, variant.bytes(), repository.description)};

    Offer offer = offers.takeAt(&first - repository.variants.data());
    if (named != nullptr)
        offer.label = HubBrowser::tr("Your choice");
    else if (offer.warning.isEmpty() && !offers.isEmpty())
        offer.label = HubBrowser::tr("Recommended");
    offers.prepend(offer);
    std::ranges::stable_partition(offers,
                                  [](const Offer& each) { return !each.label.isEmpty() || each.warning.isEmpty(); });
    return offers;
}

} // namespace

HubBrowser::HubBrowser(HubClient& hub, Downloads& downloads) : hub_(hub), variants_(downloads) {}

HubBrowser::~HubBrowser() {
    stop_.request_stop();
}

int HubBrowser::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(hits_.size());
}

QVariant HubBrowser::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const SearchHit& hit = hits_[index.row()];
    if (role == Popularity)
        return tr("%L1 downloads · %L2 likes").arg(hit.downloads).arg(hit.likes);
    return role == Name ? hit.repository : QVariant();
}

QHash<int, QByteArray> HubBrowser::roleNames() const {
    return {{Name, "name"}, {Popularity, "popularity"}};
}

void HubBrowser::find(const QString& text) {
    setHits({});
    words_ = text.simplified();
    if (const auto model = parseHubModel(text, hub_.endpoint()))
        open(*model);
    else if (words_.contains("://"))
        show(Results, false, tr("That is not a link to a model on the hub. Download the file yourself, then open it."));
    else if (words_.isEmpty())
        show(Start, false);
    else
        search();
}

void HubBrowser::openResult(int row) {
    if (const auto model = parseHubModel(hits_.value(row).repository, hub_.endpoint()))
        open(*model);
}

void HubBrowser::goBack() {
    show(view_ == Variants && !hits_.isEmpty() ? Results : Start, false);
}

QCoro::Task<> HubBrowser::search() {
    const std::stop_token stop = show(Results, true);
    const Patience::Listener onWait = waitListener();
    try {
        const QList<SearchHit> hits = co_await hub_.search(words_, onWait, stop);
        setHits(hits);
        show(Results, false);
    } catch (const Error& error) {
        if (!stop.stop_requested())
            show(Results, false, QString::fromUtf8(error.what()));
    }
}

QCoro::Task<> HubBrowser::open(HubModel model) {
    repository_ = model.repository;
    variants_.setOffers({});
    const std::stop_token stop = show(Variants, true);
    const Patience::Listener onWait = waitListener();
    try {
        const Repository repository = co_await hub_.describe(model, onWait, stop);
        variants_.setOffers(offersIn(repository, model));
        show(Variants, false);
    } catch (const Error& error) {
        if (!stop.stop_requested())
            show(Variants, false, QString::fromUtf8(error.what()));
    }
}

std::stop_token HubBrowser::show(View view, bool busy, const QString& problem) {
    std::exchange(stop_, {}).request_stop();
    view_ = view;
    busy_ = busy;
    wait_.clear();
    problem_ = problem;
    emit changed();
    return stop_.get_token();
}

Patience::Listener HubBrowser::waitListener() {
    return [this](const QString& wait) {
        wait_ = wait;
        emit changed();
    };
}

void HubBrowser::setHits(const QList<SearchHit>& hits) {
    beginResetModel();
    hits_ = hits;
    endResetModel();
}

} // namespace parlor::app
