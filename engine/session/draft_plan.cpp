#include "engine/session/draft_plan.h"

#include "engine/base/fail.h"
#include "engine/drafting/shortlist.h"
#include "engine/model/loading/prediction_heads.h"
#include "engine/session/internals.h"

namespace parlor {

std::optional<DraftPlan> planDraft(const ModelFile::Contents& main, const ModelFile::Contents* draft,
                                   Quantization ofMain, Quantization ofDraft) {
    const ModelFile::Contents& file = draft != nullptr ? *draft : main;
    const bool isHead = draft == nullptr || draft->info.isPredictionHead;
    if (isHead && !file.headSpec)
        return std::nullopt;
    std::optional<ModelSpec> spec = isHead && file.headSpec ? fitHead(*file.headSpec, main.spec) : file.spec;
    if (!spec)
        fail("{} cannot draft for {}, because it is the prediction head of another model.", file.info.path,
             main.info.name);

    const Bulk& bulk = isHead ? file.headBulk : file.bulk;
    const Bulk loaded = bulk.after(ofDraft);
    const Bulk mainLoaded = main.bulk.after(ofMain);
    const auto outputBytes = static_cast<double>(loaded.output > 0 ? loaded.output : mainLoaded.output);
    const double readBytes =
        static_cast<double>(loaded.active - loaded.output) + outputBytes * Shortlist::typicalShare(spec->vocabulary);
    return DraftPlan{&file,      std::move(*spec), ofDraft,
                     bulk.bytes, loaded.bytes,     readBytes / static_cast<double>(mainLoaded.active)};
}

/// A few tokens may differ, such as markers that one release has added: a wrong guess costs only time.
void checkDraft(const ModelFile::Contents& main, const ModelFile::Contents& draft) {
    bool alike = main.info.vocabulary == draft.info.vocabulary;
    if (main.tokenizer && draft.tokenizer) {
        const std::size_t size = std::max(main.tokenizer->size(), draft.tokenizer->size());
        std::size_t different = 0;
        for (Token token = 0; static_cast<std::size_t>(token) < size; ++token)
            different += main.tokenizer->bytes(token) != draft.tokenizer->bytes(token) ? 1 : 0;
        alike = different <= size / 100;
    }
    if (!alike)
        fail("{} cannot draft for {}, because their vocabularies differ. Choose a small model of the same family.",
             draft.info.path, main.info.name);
}

DraftCosts typicalDraftCosts(const ModelInfo& main, const std::optional<DraftPlan>& plan) {
    // Each token of a batch goes to experts of its own, whose weights must be read too.
    const bool hasExperts = main.activeBytes < main.weightBytes / 2;
    return {.check = hasExperts ? 0.5 : 0.15, .guess = plan ? plan->guessCost : 0};
}

std::optional<double> ModelFile::costOfGuessBy(const ModelFile& draft) const try {
    checkDraft(*contents_, *draft.contents_);
    const auto plan = planDraft(*contents_, draft.contents_.get(), Quantization::None, Quantization::Q8_0);
    return typicalDraftCosts(info(), plan).guess;
} catch (const Error&) {
    return std::nullopt;
}

} // namespace parlor
