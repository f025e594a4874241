#include "app/library/core/drafts.h"

#include "app/library/core/helper_files.h"
#include "app/library/core/library_settings.h"
#include "app/library/core/model_names.h"
#include "app/library/core/verdicts.h"
#include "app/storage/paths.h"

#include <QDir>

namespace parlor::app {
namespace {

/// Of the bytes that the model reads for a token. A draft's file may shrink to half as it loads.
constexpr double largestFile = 0.5;

/// Publishers put a head beside the model, or in a folder there.
QStringList helpersBeside(const QString& model) {
    if (QFileInfo(model).isDir())
        return {};
    const QDir folder = QFileInfo(model).dir();
    QStringList paths;
    for (const QDir& place : {folder, QDir(folder.filePath("MTP"))})
        for (const QFileInfo& file : place.entryInfoList({"*.gguf"}, QDir::Files, QDir::Name))
            if (isPlacedAsHelper(file.filePath()) || file.fileName().contains("assistant", Qt::CaseInsensitive))
                paths << file.filePath();
    return paths;
}

/// Opening a model takes a moment, so the library's verdicts rule out what they can.
bool maySuit(const Verdict& draft, const ModelInfo& model) {
    // A weight takes about a byte once it is loaded.
    const auto bytes = static_cast<double>(std::min(draft.activeBytes, draft.parameters));
    return bytes <= 2 * dearestGuess * static_cast<double>(model.activeBytes) &&
           hasLikeVocabulary(draft.vocabulary, model);
}

QStringList smallModelsFor(const ModelInfo& model) {
    const Verdicts verdicts;
    QStringList paths;
    for (const FoundModel& found : discoverModels(placesToLook(LibrarySettings())).models) {
        const auto known = verdicts.recall(found);
        if (known && known->runs()
                ? maySuit(*known, model)
                : static_cast<double>(found.bytes) <= largestFile * static_cast<double>(model.activeBytes))
            paths << makeTellingPath(found);
    }
    return paths;
}

std::optional<ModelFile> bestAmong(const QStringList& paths, const ModelFile& model) {
    const ModelInfo& info = model.info();
    std::optional<ModelFile> best;
    std::tuple<bool, bool, double> bestRank;
    for (const QString& path : paths) {
        try {
            ModelFile draft(pathOf(path), ModelFile::Use::Draft);
            const bool isHead = draft.info().isPredictionHead;
            const std::optional<double> cost = model.costOfGuessBy(draft);
            // Without a tokenizer, nothing shows that a model's tokens mean the same.
            if (!cost || (!isHead && (*cost > dearestGuess || !draft.info().tokenizer)))
                continue;
            const std::tuple rank{!isHead, draft.info().hasChatTemplate != info.hasChatTemplate, *cost};
            if (!best || rank < bestRank) {
                best = std::move(draft);
                bestRank = rank;
            }
        } catch (const std::exception&) {
            continue; // The library says what is wrong with it.
        }
    }
    return best;
}

} // namespace

std::optional<ModelFile> findDraft(const ModelFile& model) {
    if (auto beside = bestAmong(helpersBeside(toQString(model.info().path)), model))
        return beside;
    return bestAmong(smallModelsFor(model.info()), model);
}

} // namespace parlor::app
