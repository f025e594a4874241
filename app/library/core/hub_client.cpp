#include "app/library/core/hub_client.h"

#include "app/library/core/library_settings.h"
#include "app/library/core/support.h"

#include <QCoreApplication>
#include <QCoro/QCoroFuture>
#include <QJsonArray>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QPointer>
#include <QRegularExpression>

namespace parlor::app {

struct HubClient::Request {
    QUrl url;
    QString subject; ///< The repository, for messages. Empty for a search.
    qint64 from = 0;
    Sink sink = nullptr; ///< Without one, the body is in the Answer.
};

struct HubClient::Answer {
    QByteArray body;
    QUrl nextPage;
};

namespace {

constexpr int silenceLimitMs = 60'000;
constexpr qint64 bufferBytes = 4 << 20;
constexpr int mostRedirects = 10;
constexpr int mostPages = 50;

struct Hub {
    Q_DECLARE_TR_FUNCTIONS(Hub)
};

int statusOf(const QNetworkReply& reply) {
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

QString describeRefusal(const QNetworkReply& reply, const QString& repository) {
    const int status = statusOf(reply);
    if (status == 429)
        return Hub::tr("The hub is limiting requests (HTTP 429). Try again in a few minutes.");
    if (reply.rawHeader("X-Error-Message").startsWith("Invalid credentials"))
        return Hub::tr("The hub did not accept your access token (HTTP %1). Replace it, or remove it.").arg(status);
    if (repository.isEmpty())
        return Hub::tr("The hub could not be searched (HTTP %1). You can still enter a model's owner/name, or paste "
                       "its link.")
            .arg(status);

    QString message = Hub::tr("The hub could not serve %1 (HTTP %2). Try again later.");
    if (reply.rawHeader("X-Error-Code") == "GatedRepo")
        message = Hub::tr("%1 is gated (HTTP %2). Accept its terms on its page at the hub, and give Parlor an access "
                          "token, under “Folders and token” or as HF_TOKEN.");
    // The hub does not tell a stranger whether a repository is private or missing.
    else if (status == 401 || status == 403)
        message = Hub::tr("The hub refused access to %1 (HTTP %2). Check the name. If the model is private or gated, "
                          "give Parlor an access token, under “Folders and token” or as HF_TOKEN.");
    else if (status == 404)
        message = Hub::tr("The hub has no %1, or not all of its files (HTTP %2). Check the name.");
    return message.arg(repository, QString::number(status));
}

void throwIfFailed(const QNetworkReply& reply, const QString& repository) {
    if (statusOf(reply) >= 400)
        refuse(describeRefusal(reply, repository));
    if (reply.error() == QNetworkReply::NoError)
        return;
    const QString cause =
        reply.error() == QNetworkReply::OperationCanceledError ? Hub::tr("it stopped answering") : reply.errorString();
    throw ConnectionLost(Hub::tr("The connection to %1 failed (%2). Check your network, and try again.")
                             .arg(reply.url().host(), cause)
                             .toStdString());
}

/// Feeds the sink until the reply's end, aborting it on a stop. It lives until control returns to the event loop.
QCoro::Task<> finish(QNetworkReply* reply, qint64 from, HubClient::Sink sink, std::stop_token stop) {
    const QObject connections;
    std::exception_ptr failure;
    qint64 received = 0;
    if (sink) {
        reply->setReadBufferSize(bufferBytes);
        QObject::connect(reply, &QNetworkReply::readyRead, &connections, [&] {
            const QByteArray bytes = reply->readAll();
            const int status = statusOf(*reply);
            try {
                if (status == 200 || status == 206)
                    sink((status == 206 ? from : 0) + std::exchange(received, received + bytes.size()), bytes);
            } catch (const Error&) {
                failure = std::current_exception();
                reply->abort();
            }
        });
    }
    const QFuture<void> finished = QtFuture::connect(reply, &QNetworkReply::finished);
    const QPointer alive(reply);
    const std::stop_callback abortOnStop(stop, [reply] { reply->abort(); });
    co_await finished;
    if (alive)
        alive->deleteLater();
    throwIfStopped(stop);
    if (failure)
        std::rethrow_exception(failure);
}

QUrl nextPageOf(const QNetworkReply& reply) {
    static const QRegularExpression link(R"(<([^>]+)>\s*;\s*rel="?next)");
    const auto match = link.match(QString::fromUtf8(reply.rawHeader("Link")));
    return match.hasMatch() ? reply.url().resolved(QUrl(match.captured(1))) : QUrl();
}

/// An address that a server names may be neither a local file nor less safe than the server.
QUrl followed(const QNetworkReply& reply, const QUrl& next) {
    if (!next.isEmpty() && next.scheme() != "https" && next.scheme() != reply.url().scheme())
        refuse(Hub::tr("%1 pointed to an address that is not secure, so Parlor did not follow it.")
                   .arg(reply.url().host()));
    return next;
}

QJsonArray listIn(const QByteArray& body) {
    const QJsonDocument document = QJsonDocument::fromJson(body);
    if (!document.isArray())
        refuse(Hub::tr("The hub's answer was not a list. A proxy or a network's sign-in page may be in the way."));
    return document.array();
}

/// Leaves out the likes of embedding, speech and picture models. Many chat models name no task.
bool mayChat(const QString& task) {
    return QStringList{"", "text-generation", "image-text-to-text", "any-to-any"}.contains(task);
}

} // namespace

HubClient::HubClient(QString endpoint, const LibrarySettings& settings)
    : endpoint_(std::move(endpoint)), settings_(settings) {}

HubClient::~HubClient() = default;

QCoro::Task<QList<SearchHit>> HubClient::search(QString words, std::stop_token stop) {
    const Request request{.url = endpoint_ + "/api/models?search=" + QUrl::toPercentEncoding(words) +
                                 "&filter=gguf&sort=downloads&limit=50",
                          .subject = {}};
    const Answer answer = co_await send(request, stop);
    QList<SearchHit> hits;
    for (const QJsonValue hit : listIn(answer.body))
        if (mayChat(hit["pipeline_tag"].toString()))
            hits << SearchHit{hit["id"].toString(), hit["downloads"].toInteger(), hit["likes"].toInteger()};
    co_return hits;
}

QCoro::Task<Repository> HubClient::describe(HubModel model, std::stop_token stop) {
    const QString address = endpoint_ + "/api/models/" + model.repository;
    Request request{address + "/tree/" + QUrl::toPercentEncoding(model.revision) + "?recursive=true", model.repository};
    QJsonArray listing;
    for (int page = 0; !request.url.isEmpty(); ++page) {
        if (page == mostPages)
            refuse(Hub::tr("%1 has too many files to list.").arg(model.repository));
        const Answer answer = co_await send(request, stop);
        for (const QJsonValue entry : listIn(answer.body))
            listing << entry;
        request.url = answer.nextPage;
    }
    Repository repository{variantsIn(listing), {}};
    if (repository.variants.isEmpty())
        refuse(Hub::tr("%1 has neither GGUF nor safetensors weights. Look for a GGUF version of it.")
                   .arg(model.repository));

    request.url = address;
    try {
        const Answer answer = co_await send(request, stop);
        repository.description = QJsonDocument::fromJson(answer.body).object();
    } catch (const Error&) {
        // Only a warning is lost.
        throwIfStopped(stop);
    }
    co_return repository;
}

QCoro::Task<> HubClient::fetch(HubModel model, HubFile file, qint64 from, Sink sink, std::stop_token stop) {
    const Request request{endpoint_ + u'/' + model.repository + "/resolve/" + QUrl::toPercentEncoding(model.revision) +
                              u'/' + QUrl::toPercentEncoding(file.path, "/"),
                          model.repository, from, std::move(sink)};
    co_await send(request, stop);
}

/// Follows redirects itself, since Qt would take the token along to another host.
QCoro::Task<HubClient::Answer> HubClient::send(Request request, std::stop_token stop) {
    for (int redirects = 0; redirects <= mostRedirects; ++redirects) {
        QNetworkReply* reply = start(request);
        co_await finish(reply, request.from, request.sink, stop);
        throwIfFailed(*reply, request.subject);
        const QUrl target = reply->attribute(QNetworkRequest::RedirectionTargetAttribute).toUrl();
        if (target.isEmpty())
            co_return Answer{reply->readAll(), followed(*reply, nextPageOf(*reply))};
        request.url = followed(*reply, request.url.resolved(target));
    }
    refuse(Hub::tr("The hub redirects in a circle. Try again later."));
}

QNetworkReply* HubClient::start(const Request& request) {
    if (request.url.scheme() != "https" && request.url.scheme() != "http")
        refuse(Hub::tr("HF_ENDPOINT is “%1”, and must start with https:// or http://.").arg(endpoint_));
    // Made on first use, so that a run with no request never loads the network stack.
    if (!network_)
        network_ = std::make_unique<QNetworkAccessManager>();

    QNetworkRequest get(request.url);
    get.setHeader(QNetworkRequest::UserAgentHeader, "Parlor/" PARLOR_VERSION);
    get.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
    get.setTransferTimeout(silenceLimitMs);
    if (const QString token = settings_.token(); !token.isEmpty() && isHub(request.url))
        get.setRawHeader("Authorization", "Bearer " + token.toUtf8());
    if (request.sink)
        get.setRawHeader("Accept-Encoding", "identity");
    if (request.from > 0)
        get.setRawHeader("Range", "bytes=" + QByteArray::number(request.from) + '-');
    return network_->get(get);
}

bool HubClient::isHub(const QUrl& url) const {
    const QUrl hub(endpoint_);
    const int usualPort = hub.scheme() == "https" ? 443 : 80;
    return url.scheme() == hub.scheme() && url.host() == hub.host() && url.port(usualPort) == hub.port(usualPort);
}

} // namespace parlor::app
