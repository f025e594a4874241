#pragma once

#include <QString>

#include <optional>

class QUrl;

/// How models on the Hugging Face hub are named. Nothing here touches the network.
namespace parlor::app {

/// The variant that is a folder of safetensors. Every other is GGUF.
inline constexpr QLatin1StringView safetensorsVariant("safetensors");

struct HubModel {
    QString repository; ///< "owner/name".
    /// A quantisation such as "Q4_K_M", or a file or folder in the repository. Empty leaves the choice to Parlor.
    QString variant = {};
    QString revision = "main";

    /// "owner/name:Q4_K_M", or "owner/name" for safetensors.
    QString id() const;
    /// Where it goes within the download folder.
    QString folderName() const;
};

/// HF_ENDPOINT, or the public hub.
QString hubEndpoint();

/// The scheme, host and port, as in "https://huggingface.co:443".
QString originOf(const QUrl& url);

/// Reads "owner/name", "owner/name:QUANT", or a link to a repository or to one of its files or folders.
std::optional<HubModel> parseHubModel(const QString& text, const QString& endpoint);

} // namespace parlor::app
