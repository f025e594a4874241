#pragma once

#include "app/library/core/hub.h"
#include "app/library/core/patience.h"
#include "app/library/core/variants.h"

#include <QCoro/QCoroTask>
#include <QJsonObject>

#include <functional>
#include <stop_token>

class QNetworkAccessManager;
class QNetworkReply;

namespace parlor::app {

class LibrarySettings;

struct Repository {
    QList<Variant> variants; ///< Never empty.
    QJsonObject description; ///< Empty from a mirror that has none.
};

struct SearchHit {
    QString repository;
    qint64 downloads = 0; ///< In the last 30 days.
    qint64 likes = 0;
};

struct ByteRange {
    qint64 from = 0;
    std::optional<qint64> end = {}; ///< Unset is the file's.
};

/// Every request that Parlor makes. Each throws an Error that tells the user what to do, or Cancelled. Trigger `stop`
/// on this object's thread, and before destroying it.
class HubClient {
public:
    /// Takes each piece of a file, with its place in the file. It may throw an Error.
    using Sink = std::function<void(qint64 offset, const QByteArray& bytes)>;

    HubClient(QString endpoint, const LibrarySettings& settings);
    ~HubClient();

    const QString& endpoint() const { return endpoint_; }

    /// Chat models in GGUF, the most downloaded first. This and `describe` wait out a fault that may pass.
    QCoro::Task<QList<SearchHit>> search(QString words, Patience::Listener onWait, std::stop_token stop);
    QCoro::Task<Repository> describe(HubModel model, Patience::Listener onWait, std::stop_token stop);
    /// One try, which may throw a PassingFault. A server may ignore the range, and send the file from its start.
    QCoro::Task<> fetch(HubModel model, HubFile file, ByteRange range, Sink sink, std::stop_token stop);

private:
    struct Request;
    struct Answer;

    QCoro::Task<Answer> persist(Request request, Patience::Listener onWait, std::stop_token stop);
    QCoro::Task<Answer> send(Request request, std::stop_token stop);
    QNetworkReply* start(const Request& request, const QString& token);
    void throwIfFailed(const QNetworkReply& reply, const Request& request) const;
    bool isHub(const QUrl& url) const;

    QString endpoint_;
    const LibrarySettings& settings_;
    std::unique_ptr<QNetworkAccessManager> network_;
    bool hasHadAnswer_ = false;
};

} // namespace parlor::app
