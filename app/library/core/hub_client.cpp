#include "app/library/core/hub_client.h"

#include "app/library/core/library_settings.h"
#include "app/library/core/support.h"

#include <QCoreApplication>
#include <QCoro/QCoroFuture>
#include <QDateTime>
#include <QJsonArray>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QPointer>
#include <QRegularExpression>

namespace parlor::app {

struct HubClient::Request {
    QUrl url;
    QString subject; ///< The repository, for messages. Empty for a search.
    qint64 fileSize = 0;
    ByteRange range = {};
    Sink sink = nullptr; ///< Without one, the body is in the Answer.
};

struct HubClient::Answer {
    QByteArray body;
    QUrl nextPage;
};

namespace {

constexpr qint64 bufferBytes = 4 << 20;
constexpr int mostRedirects = 10;
constexpr int mostPages = 50;

struct Hub {
    Q_DECLARE_TR_FUNCTIONS(Hub)
};

int statusOf(const QNetworkReply& reply) {
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

QDateTime dateIn(const QByteArray& header) {
    return QDateTime::fromString(QString::fromLatin1(header).replace("GMT", "+0000"), Qt::RFC2822Date);
}

/// Retry-After is seconds or a date. The hub's RateLimit says when a quota that has run out is renewed.
std::chrono::seconds waitAskedBy(const QNetworkReply& reply) {
    const QByteArray retryAfter = reply.rawHeader("Retry-After");
    qint64 seconds = retryAfter.toLongLong();
    if (const QDateTime then = dateIn(retryAfter); then.isValid()) {
        // This computer's clock may be wrong.
        const QDateTime now = dateIn(reply.rawHeader("Date"));
        seconds = now.isValid() ? now.secsTo(then) : QDateTime::currentDateTimeUtc().secsTo(then) + 1;
    }
    static const QRegularExpression spentQuota(R"(;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+))");
    for (const auto& match : spentQuota.globalMatch(QString::fromLatin1(reply.rawHeader("RateLimit"))))
        seconds = std::max(seconds, match.captured(1).toLongLong() + 1);
    return std::chrono::seconds(std::clamp<qint64>(seconds, 0, INT_MAX));
}

[[noreturn]] void throwBusy(const QNetworkReply& reply) {
    const int status = statusOf(reply);
    const std::chrono::seconds wait = waitAskedBy(reply);
    const auto minutes = std::chrono::ceil<std::chrono::minutes>(wait).count();
    const QString message = status == 429 ? Hub::tr("The hub is limiting requests (HTTP %1).")
                                          : Hub::tr("The hub is out of order (HTTP %1).");
    const QString advice =
        minutes > 1 ? Hub::tr("Try again in %L1 minutes.").arg(minutes) : Hub::tr("Try again in a few minutes.");
    PassingFault fault(message.arg(status) + u' ' + advice, Hub::tr("the hub is busy (HTTP %1)").arg(status));
    fault.askedWait = wait;
    throw PassingFault(fault);
}

QString describeRefusal(const QNetworkReply& reply, const QString& repository) {
    const int status = statusOf(reply);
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

/// Some mirrors serve every file as text/html, so the length must be wrong too.
bool isWebPage(const QNetworkReply& reply, qint64 fileSize) {
    return statusOf(reply) == 200 && reply.rawHeader("Content-Type").startsWith("text/html") &&
           reply.rawHeader("Content-Length").toLongLong() != fileSize;
}

/// The place in the file of the answer's first byte.
qint64 startOf(const QNetworkReply& reply, qint64 asked) {
    static const QRegularExpression range(R"(bytes (\d{1,18})-)");
    const auto match = range.match(QString::fromLatin1(reply.rawHeader("Content-Range")));
    return statusOf(reply) != 206 ? 0 : match.hasMatch() ? match.captured(1).toLongLong() : asked;
}

/// Feeds the sink until the end of the reply or of the range, and returns whether it was the range's. It aborts the
/// reply on a stop. The reply lives until control returns to the event loop.
QCoro::Task<bool> finish(QNetworkReply* reply, qint64 fileSize, ByteRange range, HubClient::Sink sink,
                         std::stop_token stop) {
    const QObject connections;
    std::exception_ptr failure;
    qint64 received = 0;
    bool hasRange = false;
    if (sink) {
        reply->setReadBufferSize(bufferBytes);
        QObject::connect(reply, &QNetworkReply::readyRead, &connections, [&] {
            QByteArray bytes = reply->readAll();
            if (const int status = statusOf(*reply); (status != 200 && status != 206) || isWebPage(*reply, fileSize))
                return;
            const qint64 offset = startOf(*reply, range.from) + std::exchange(received, received + bytes.size());
            const qint64 wanted = range.end.value_or(std::numeric_limits<qint64>::max()) - offset;
            const bool overruns = bytes.size() > wanted;
            bytes.truncate(wanted);
            try {
                sink(offset, bytes);
                hasRange = overruns;
            } catch (const Error&) {
                failure = std::current_exception();
            }
            if (failure || hasRange)
                reply->abort();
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
    co_return hasRange;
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

QCoro::Task<QList<SearchHit>> HubClient::search(QString words, Patience::Listener onWait, std::stop_token stop) {
    const Request request{.url = endpoint_ + "/api/models?search=" + QUrl::toPercentEncoding(words) +
                                 "&filter=gguf&sort=downloads&limit=50",
                          .subject = {}};
    const Answer answer = co_await persist(request, onWait, stop);
    QList<SearchHit> hits;
    for (const QJsonValue hit : listIn(answer.body))
        if (mayChat(hit["pipeline_tag"].toString()))
            hits << SearchHit{hit["id"].toString(), hit["downloads"].toInteger(), hit["likes"].toInteger()};
    co_return hits;
}

QCoro::Task<Repository> HubClient::describe(HubModel model, Patience::Listener onWait, std::stop_token stop) {
    const QString address = endpoint_ + "/api/models/" + model.repository;
    Request request{address + "/tree/" + QUrl::toPercentEncoding(model.revision) + "?recursive=true", model.repository};
    QJsonArray listing;
    for (int page = 0; !request.url.isEmpty(); ++page) {
        if (page == mostPages)
            refuse(Hub::tr("%1 has too many files to list.").arg(model.repository));
        const Answer answer = co_await persist(request, onWait, stop);
        for (const QJsonValue entry : listIn(answer.body))
            listing << entry;
        request.url = answer.nextPage;
    }
    Repository repository{variantsIn(listing, model.repository), {}};
    if (repository.variants.isEmpty())
        refuse(Hub::tr("%1 has neither GGUF nor safetensors weights. Look for a GGUF version of it.")
                   .arg(model.repository));

    request.url = address;
    try {
        const Answer answer = co_await send(request, stop);
        repository.description = QJsonDocument::fromJson(answer.body).object();
    } catch (const Error&) {
        // The description is optional, since the files' headers are checked later.
        throwIfStopped(stop);
    }
    co_return repository;
}

QCoro::Task<> HubClient::fetch(HubModel model, HubFile file, ByteRange range, Sink sink, std::stop_token stop) {
    const Request request{endpoint_ + u'/' + model.repository + "/resolve/" + QUrl::toPercentEncoding(model.revision) +
                              u'/' + QUrl::toPercentEncoding(file.path, "/"),
                          model.repository, file.size, range, std::move(sink)};
    co_await send(request, stop);
}

QCoro::Task<HubClient::Answer> HubClient::persist(Request request, Patience::Listener onWait, std::stop_token stop) {
    for (Patience patience(std::move(onWait), stop);;) {
        PassingFault fault({}, {});
        try {
            const Answer answer = co_await send(request, stop);
            co_return answer;
        } catch (const PassingFault& passing) {
            fault = passing;
        }
        auto waiting = patience.waitOut(fault);
        co_await waiting;
    }
}

/// Follows redirects itself, since Qt would take the token along to another host.
QCoro::Task<HubClient::Answer> HubClient::send(Request request, std::stop_token stop) {
    AccessToken token = settings_.tokenFor(endpoint_);
    bool loginFailed = false;
    for (int redirects = 0; redirects <= mostRedirects; ++redirects) {
        // The token stays dropped even after a redirect back to the hub, so that another host cannot choose what is
        // asked in the user's name.
        if (!isHub(request.url))
            token = {};
        QNetworkReply* reply = start(request, token.text);
        const bool hasRange = co_await finish(reply, request.fileSize, request.range, request.sink, stop);
        const int status = statusOf(*reply);
        hasHadAnswer_ = hasHadAnswer_ || status != 0;
        if (hasRange)
            co_return Answer();
        // A login that has expired must not keep the user from public models.
        if (status == 401 && token.source == AccessToken::Source::Login) {
            token = {};
            loginFailed = true;
            continue;
        }
        if (status == 401 && loginFailed)
            refuse(describeRefusal(*reply, request.subject) + u' ' +
                   Hub::tr("The token of “hf auth login” was tried, and may have expired."));
        throwIfFailed(*reply, request);
        const QUrl target = reply->attribute(QNetworkRequest::RedirectionTargetAttribute).toUrl();
        if (target.isEmpty())
            co_return Answer{reply->readAll(), followed(*reply, nextPageOf(*reply))};
        request.url = followed(*reply, request.url.resolved(target));
    }
    refuse(Hub::tr("The hub redirects in a circle. Try again later."));
}

void HubClient::throwIfFailed(const QNetworkReply& reply, const Request& request) const {
    const int status = statusOf(reply);
    const QString host = reply.url().host();
    if (status == 408 || status == 429 || (status >= 500 && status != 501))
        throwBusy(reply);
    // A link to the file server is signed for a short time, and the next try gets a new one.
    if (request.sink && QList{400, 401, 403, 410}.contains(status) && !isHub(reply.url()) &&
        !reply.hasRawHeader("X-Error-Code"))
        throw PassingFault(
            Hub::tr("%1 refused the link that the hub gave (HTTP %2). Try again later.").arg(host).arg(status),
            Hub::tr("the link has expired"));
    if (status >= 400)
        refuse(describeRefusal(reply, request.subject));
    if (request.sink && isWebPage(reply, request.fileSize))
        throw PassingFault(
            Hub::tr("%1 sent a web page in place of the file. A network's sign-in page may be in the way.").arg(host),
            Hub::tr("a web page is in the way"));
    if (reply.error() == QNetworkReply::NoError)
        return;
    const QString cause =
        reply.error() == QNetworkReply::OperationCanceledError ? Hub::tr("it stopped answering") : reply.errorString();
    PassingFault fault(Hub::tr("The connection to %1 failed (%2). Check your network, and try again.").arg(host, cause),
                       Hub::tr("no connection"));
    fault.seemsOffline = !hasHadAnswer_;
    throw PassingFault(fault);
}

QNetworkReply* HubClient::start(const Request& request, const QString& token) {
    if (request.url.scheme() != "https" && request.url.scheme() != "http")
        refuse(Hub::tr("HF_ENDPOINT is “%1”, and must start with https:// or http://.").arg(endpoint_));
    // Made on first use, so that a run with no request never loads the network stack.
    if (!network_)
        network_ = std::make_unique<QNetworkAccessManager>();

    QNetworkRequest get(request.url);
    get.setHeader(QNetworkRequest::UserAgentHeader, "Parlor/" PARLOR_VERSION);
    get.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
    get.setTransferTimeout(static_cast<int>(silenceLimit().count()));
    if (!token.isEmpty())
        get.setRawHeader("Authorization", "Bearer " + token.toUtf8());
    if (request.sink)
        get.setRawHeader("Accept-Encoding", "identity");
    if (const auto& [from, end] = request.range; from > 0 || end)
        get.setRawHeader("Range", "bytes=" + QByteArray::number(from) + '-' +
                                      (end ? QByteArray::number(*end - 1) : QByteArray()));
    return network_->get(get);
}

bool HubClient::isHub(const QUrl& url) const {
    return originOf(url) == originOf(endpoint_);
}

} // namespace parlor::app
