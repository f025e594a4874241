#pragma once

#include "app/server/model_names.h"
#include "app/server/work/dispatcher.h"

#include <set>

namespace parlor::server {

/// A chat model, as its requests would find it.
struct ServedModel {
    ModelInfo info;
    int context = 0;
};

/// The models that requests can name. Any thread may use it, while there is a QCoreApplication. It loads no weights.
class Catalogue {
public:
    explicit Catalogue(const Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

    /// The loaded one, the other chat models, and then those that embed or rank.
    std::vector<LibraryModel> all();
    /// Of any kind, as findModel() gives it.
    std::optional<LibraryModel> find(const std::string& name);
    /// Likewise, and throws an ApiError unless the name means one that may run.
    LibraryModel called(const std::string& name);

    /// The loaded model also answers to a name that is like none, as many clients can send only OpenAI's. Otherwise
    /// these throw an ApiError, as findModel() does.
    LibraryModel chatModel(const std::string& name);
    /// There, such a name means the one that the program was given, or else the library's only one.
    LibraryModel embedder(const std::string& name, LibraryModel::Kind kind);
    /// As findModel() gives it among those of that kind.
    std::optional<LibraryModel> embedderCalled(const std::string& name, LibraryModel::Kind kind);

    /// A library model has to be opened, which takes a few tenths of a second. Throws an ApiError if it does not run.
    ServedModel describe(const LibraryModel& chatModel);

    static LibraryModel entryOf(const ModelInfo& loaded);

private:
    using Clock = std::chrono::steady_clock;

    /// Of `models`, which are all of one kind.
    std::optional<LibraryModel> usualOf(const std::vector<LibraryModel>& models) const;
    std::vector<LibraryModel> allOf(LibraryModel::Kind kind, const std::string& sought);
    std::vector<LibraryModel> library(const std::string& sought = {});
    void search();

    const Dispatcher& dispatcher_;
    std::mutex mutex_;
    std::vector<LibraryModel> library_;
    Clock::time_point expiry_;
    std::set<std::size_t> soughtNames_; ///< The hashes of those that have had a search of their own.

    std::mutex describing_;
    LibraryModel described_;
    std::optional<ModelInfo> description_;
};

} // namespace parlor::server
