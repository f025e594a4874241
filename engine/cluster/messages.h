#pragma once

#include "engine/base/token.h"
#include "engine/cache/shapes.h"
#include "engine/cache/store.h"
#include "engine/cluster/shares.h"

#include <variant>

/// What Parlor and the ranks say to one another. Parlor's messages pass through the ranks in order.
namespace parlor::cluster {

/// Raised with any change to this file. Among themselves, the workers must be the very same program.
inline constexpr int protocolVersion = 3;

/// A sign of life, once a second.
struct Beat {};

struct Load {
    std::string model;
    int compute = 0; ///< A Compute.
    bool quantize = false;
    int threads = 0; ///< 0 leaves it to each host.
    std::vector<Share> shares = {};
};

struct Loading {
    std::size_t rank = 0;
    double fraction = 0;
    bool isDone = false;
};

/// One sequence's part of a batch. The first of a sequence makes its caches.
struct ReadSegment {
    std::uint64_t sequence = 0;
    CacheOptions cache = {};
    std::vector<CacheEdit> edits = {}; ///< Since the sequence's last batch.
    std::vector<Token> tokens = {};
    std::size_t position = 0;
    std::size_t logitRows = 0;
    bool isDraft = false;
    bool isLong = false;
};

/// A batch.
struct Read {
    std::vector<ReadSegment> segments = {};
    int threads = 0;
    std::uint64_t serial = 0;
    std::vector<float> numbers = {}; ///< The activations, once it has been through a layer.
};

/// From the last rank to the first, which turns these activations into logits.
struct Project {
    std::uint64_t serial = 0;
    std::vector<float> numbers = {};
};

/// Answers a Read.
struct Done {
    std::uint64_t serial = 0;
    std::vector<float> numbers = {}; ///< The logits.
};

struct Close {
    std::uint64_t sequence = 0;
};

struct Failure {
    std::size_t rank = 0;
    std::string reason = {}; ///< Empty if that rank has fallen silent.
};

using Message = std::variant<Beat, Load, Loading, Read, Project, Done, Close, Failure>;

/// Whether the first rank hands it on to Parlor.
bool isAnswer(const Message& message);

std::string encode(const Message& message);
/// Throws if it is no message.
Message decode(std::string_view bytes);

} // namespace parlor::cluster
