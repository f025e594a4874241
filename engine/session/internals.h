#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/model/model.h"
#include "engine/session/engine.h"
#include "engine/text/chat_format.h"

/// What this folder's sources share. It is no part of the engine's interface.
namespace parlor {

struct ModelFile::Contents {
    Checkpoint checkpoint;
    Model mapped; ///< With every matrix still in its file.
    std::uint64_t matrixBytes = 0;
    ModelInfo info;

    std::optional<Tokenizer> tokenizer;
    std::optional<ChatFormat> chatFormat;
    std::string textError; ///< Why one of those two is missing.

    /// `batch` 0 is the engine's choice.
    CacheOptions cacheOptions(int context, int batch, CacheType type) const;

    /// Halves `longest` until its cache takes at most `bytes`, but not to a length too short for a chat.
    int contextWithin(std::uint64_t bytes, int longest, CacheType type) const;

    const Tokenizer& requireTokenizer() const;
    const ChatFormat& requireChatFormat() const;
};

struct Engine::State {
    ModelFile file;
    const ModelFile::Contents& contents;
    ModelInfo info;
    Workspace workspace;
    std::vector<Pages> packedWeights = {};
    Model model = {};
};

} // namespace parlor
