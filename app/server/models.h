#pragma once

#include "app/server/model_files.h"
#include "app/server/request.h"

#include <future>
#include <thread>

namespace parlor::server {

/// How the program that serves runs its models.
struct Setup {
    LoadOptions load = {};
    SessionOptions session = {};
    bool speculate = true;
    std::string templateSource = {}; ///< In place of the loaded model's own.
    /// The sampling where a request gives none. Without this, it is the model's recommended one.
    std::function<Sampling(const ModelInfo&)> sampling = nullptr;
};

/// An engine with the API's own caches, so that no request disturbs a chat in the window.
class ServedModel {
public:
    ServedModel(Engine& served, ModelFiles loaded, const SessionOptions& options)
        : engine(served), files(std::move(loaded)), options_(options) {}

    /// Each endpoint has a cache, as an editor's chat and its autocomplete take turns and share no prefix. Throws an
    /// ApiError if it does not fit in memory.
    Session& sessionFor(Endpoint endpoint);

    Engine& engine;
    const ModelFiles files;

private:
    SessionOptions options_;
    std::optional<Session> chat_;
    std::optional<Session> completions_;
};

/// A library model that a request has named. It loads on a thread of its own, so that the engine's thread goes on.
class GuestModel {
public:
    /// `onLoaded` is called on that thread, whatever the outcome.
    GuestModel(std::filesystem::path modelPath, const Setup& setup, std::function<void()> onLoaded);

    /// Null while it loads. Throws an ApiError if it does not fit in memory, or does not run.
    ServedModel* get();

    const std::filesystem::path path;

private:
    ModelFiles files_;
    SessionOptions options_;
    std::future<std::unique_ptr<Engine>> loading_;
    std::unique_ptr<Engine> engine_;
    std::optional<ServedModel> served_;
    std::jthread loader_;
};

} // namespace parlor::server
