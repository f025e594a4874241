#pragma once

#include <QList>
#include <QString>

class QJsonArray;

/// Sorts a repository's files into the models that they make.
namespace parlor::app {

struct HubFile {
    enum class Hash { Sha256, GitBlob };
    static constexpr auto poolingSettings = "1_Pooling/config.json";

    QString path; ///< Within the repository.
    qint64 size = 0;
    Hash kind = Hash::Sha256;
    QByteArray hash; ///< In hexadecimal.

    /// What it is called on this computer, where a model has no subfolders.
    QString name() const { return path == poolingSettings ? "1_Pooling.config.json" : path.section(u'/', -1); }
};

/// One quantisation with all of its parts and then any prediction head, or the safetensors with their settings and
/// tokenizer.
struct Variant {
    QString name; ///< Unique in its repository, and safe in a path.
    QList<HubFile> files;

    qint64 bytes() const;
};

/// "Q4_K_M" for "Qwen3-4B-q4_k_m.gguf"; empty if the name does not say.
QString quantizationIn(const QString& fileName);

/// The bits of a weight by the name's quantisation, however that is spelt: 4 for "q4km". 0 if it does not say.
int bitsIn(const QString& fileName);

/// From the hub's listing of a repository, with no helper file as a model. Smallest first.
QList<Variant> variantsIn(const QJsonArray& listing, const QString& repository);

/// The one that has `choice` as its name, as a file or as a folder; or else as its quantisation, in a publisher's own
/// spelling such as "UD-Q4_K_M". Null if there is none.
const Variant* findVariant(const QList<Variant>& variants, const QString& choice);

/// The best trade of size for quality, out of at least one.
const Variant& usualVariant(const QList<Variant>& variants);

} // namespace parlor::app
