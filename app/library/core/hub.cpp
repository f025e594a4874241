#include "app/library/core/hub.h"

#include <QRegularExpression>
#include <QUrl>

namespace parlor::app {
namespace {

QString repositoryAndRevision(const HubModel& model) {
    return model.revision == "main" ? model.repository
                                    : model.repository + u'@' + QUrl::toPercentEncoding(model.revision);
}

} // namespace

QString HubModel::id() const {
    return repositoryAndRevision(*this) + (variant.isEmpty() || variant == safetensorsVariant ? "" : u':' + variant);
}

QString HubModel::folderName() const {
    return id().replace(u':', u'-');
}

QString hubEndpoint() {
    QString endpoint = qEnvironmentVariable("HF_ENDPOINT");
    while (endpoint.endsWith(u'/'))
        endpoint.chop(1);
    return endpoint.isEmpty() ? "https://huggingface.co" : endpoint;
}

QString originOf(const QUrl& url) {
    return url.scheme() + "://" + url.host() + u':' + QString::number(url.port(url.scheme() == "https" ? 443 : 80));
}

std::optional<HubModel> parseHubModel(const QString& text, const QString& endpoint) {
    const QString site =
        R"((?:(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/|hf://|)" + QRegularExpression::escape(endpoint) + "/)?";
    // The repository's name becomes a path on this computer, so neither half may start with a dot.
    const QString model = R"((?<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?<at>[^/:]+))?(?::(?<variant>[^/?#]+))?)";
    const QString page = R"((?:/(?<kind>tree|blob|resolve)/(?<revision>[^/?#]+)(?:/(?<path>[^?#]*?))?)?/?(?:[?#].*)?)";
    const auto match =
        QRegularExpression(QRegularExpression::anchoredPattern(site + model + page)).match(text.trimmed());
    if (!match.hasMatch())
        return std::nullopt;

    const auto decoded = [&match](const char* name) {
        return QUrl::fromPercentEncoding(match.captured(name).toUtf8());
    };
    HubModel parsed{match.captured("repository"), decoded("variant")};
    if (const QString revision = decoded(match.hasCaptured(u"at") ? "at" : "revision"); !revision.isEmpty())
        parsed.revision = revision;
    const QString path = decoded("path");
    if (path.endsWith(".safetensors"))
        parsed.variant = safetensorsVariant;
    else if (path.endsWith(".gguf", Qt::CaseInsensitive) || match.captured("kind") == "tree")
        parsed.variant = path;
    return parsed;
}

} // namespace parlor::app
