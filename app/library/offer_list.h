#pragma once

#include "app/library/downloads.h"

#include <QAbstractListModel>
#include <QJsonValue>

namespace parlor::app {

/// A model that can be downloaded.
struct Offer {
    HubModel model;
    QString name;
    qint64 bytes = 0; ///< 0 if it is not known yet.
    QString label = {};
    QString summary = {};
    QString warning = {};
    qint64 activeBytes = 0; ///< As in ModelInfo; 0 if it is not known.
};

/// From an entry of the catalogue.
Offer offerFrom(const QJsonValue& entry);

/// Offers, each with the state of its download.
class OfferList : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::Downloads* downloads READ downloads CONSTANT)

public:
    enum Role { Name = Qt::UserRole, Label, Summary, Size, Warning, Problem, Phase, Path, ActiveBytes };

    explicit OfferList(Downloads& downloads);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    void setOffers(const QList<Offer>& offers);
    HubModel modelAt(int row) const { return offers_.value(row).model; }
    Downloads* downloads() const { return &downloads_; }

    /// Goes ahead despite a warning only if the row shows one.
    Q_INVOKABLE void download(int row);
    Q_INVOKABLE void pause(int row);

private:
    void allChanged();

    Downloads& downloads_;
    QList<Offer> offers_;
};

} // namespace parlor::app
