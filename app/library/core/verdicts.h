#pragma once

#include "app/library/core/discovery.h"

#include <QJsonObject>

namespace parlor::app {

/// What the engine says of a model on this computer.
struct Verdict {
    QString architecture = {};
    QString quantization = {};
    qint64 parameters = 0;
    qint64 weightBytes = 0;
    QString problem = {};     ///< Why it does not run; empty if it does.
    qint64 activeBytes = 0;   ///< As in ModelInfo.
    bool isAccessory = false; ///< Not a chat model at all: a helper file, an embedding model or a vocabulary.
    int vocabulary = 0;
    qint64 towerBytes = 0;      ///< 0 if it does not see.
    qint64 folderChanged = 0;   ///< When a GGUF file's folder last had, since an mmproj file may come or go.
    qint64 embedderWeights = 0; ///< As EmbedderInfo::layerWeights, if it can search by meaning.
    bool ranks = false;         ///< It is a reranker that runs.

    bool embeds() const { return embedderWeights > 0; }
    bool runs() const { return problem.isEmpty(); }
    bool operator==(const Verdict&) const = default;
};

/// Reads the model's headers, and remembers nothing.
Verdict askTheEngine(const FoundModel& model);

/// Checking a model through takes up to a few tenths of a second, so verdicts are kept in the user's cache folder until
/// the model's files change.
class Verdicts {
public:
    Verdicts();

    /// The last verdict on these files, at no cost.
    std::optional<Verdict> recall(const FoundModel& model) const;

    /// Asks the engine, unless the model is known to run.
    Verdict judge(const FoundModel& model);

    /// Forgets the models that have not been judged since this was made. A failure costs only time, and is logged.
    void save() const;

private:
    QString file_;
    QJsonObject stored_;
    QJsonObject judged_;
};

/// "135M", "4.0B".
QString describeParameterCount(qint64 parameters);

} // namespace parlor::app
