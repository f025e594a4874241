#pragma once

#include "app/library/offer_list.h"

namespace parlor::app {

/// Finds models on the hub. Its rows are the repositories that a search found, and `variants` is what one of them has.
class HubBrowser : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(View view READ view NOTIFY changed)
    /// The words searched for, or the repository in view.
    Q_PROPERTY(QString subject READ subject NOTIFY changed)
    Q_PROPERTY(bool busy READ isBusy NOTIFY changed)
    /// While busy: what is waited out, if anything.
    Q_PROPERTY(QString wait READ wait NOTIFY changed)
    Q_PROPERTY(QString problem READ problem NOTIFY changed)
    Q_PROPERTY(parlor::app::OfferList* variants READ variants CONSTANT)

public:
    enum View { Start, Results, Variants };
    Q_ENUM(View)
    enum Role { Name = Qt::UserRole, Popularity };

    HubBrowser(HubClient& hub, Downloads& downloads);
    ~HubBrowser() override;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    /// Opens an "owner/name" or a link, and searches for anything else.
    Q_INVOKABLE void find(const QString& text);
    Q_INVOKABLE void openResult(int row);
    Q_INVOKABLE void goBack();

    View view() const { return view_; }
    QString subject() const { return view_ == Variants ? repository_ : words_; }
    bool isBusy() const { return busy_; }
    QString wait() const { return wait_; }
    QString problem() const { return problem_; }
    OfferList* variants() { return &variants_; }

signals:
    void changed();

private:
    QCoro::Task<> search();
    QCoro::Task<> open(HubModel model);
    /// Gives up any request under way, and returns the stop token for the next.
    std::stop_token show(View view, bool busy, const QString& problem = {});
    Patience::Listener waitListener();
    void setHits(const QList<SearchHit>& hits);

    HubClient& hub_;
    OfferList variants_;
    QList<SearchHit> hits_;
    View view_ = Start;
    QString words_;
    QString repository_;
    bool busy_ = false;
    QString wait_;
    QString problem_;
    std::stop_source stop_;
};

} // namespace parlor::app
