#pragma once

#include "engine/base/token.h"
#include "engine/cache/shapes.h"
#include "engine/device/operands.h"

#include <optional>

namespace parlor {

/// Somewhere that layers run. It owns their weights, caches and activations, and works on whole tensors: how an
/// operation is split among threads, tiles or shaders is its own affair. Operations take effect in the order of their
/// calls, and only read() and computeLogits() must wait for that.
class Device {
public:
    Device() = default;
    virtual ~Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    /// How many of the CPU's threads it may use from now on. 0 leaves that to it.
    virtual void setThreads(int threads) = 0;

    /// Both must end before the device does.
    virtual std::unique_ptr<WeightStore> makeWeightStore(WeightStore::Options options) = 0;
    virtual std::unique_ptr<CacheStore> makeCache(const CacheShape& shape, const CacheOptions& options) = 0;

    /// Gives back the tensors that were made during its life. With a name, it is also an entry in the profile.
    class Scope {
    public:
        explicit Scope(Device& device, const char* name = nullptr) : device_(device) { device_.enterScope(name); }
        ~Scope() { device_.leaveScope(); }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        Device& device_;
    };

    /// Its contents are undefined.
    virtual Tensor makeTensor(std::size_t rows, std::size_t width) = 0;
    /// The host's rows have no gaps between them.
    virtual void write(std::span<const float> numbers, const Tensor& tensor) = 0;
    virtual void read(const Tensor& tensor, std::span<float> numbers) = 0;

    // These treat each row alone, whatever its sequence.

    /// The tokens' rows of a table. It is one that was placed here, or one that is still in its file.
    virtual Tensor lookUp(const Matrix& table, std::span<const Token> tokens) = 0;
    /// factor × source. The target may be the source's own tensor.
    virtual void scale(const Source& source, float factor, const Target& target) = 0;
    /// values ×= activation(gates), which overwrites the gates. A single column of gates serves all the values of its
    /// row.
    virtual void gate(std::optional<Activation> activation, const Tensor& gates, const Tensor& values) = 0;
    virtual void clamp(const Tensor& tensor, Range range) = 0;

    /// The target may be the source's own tensor, here and in feedForward().
    virtual void multiply(const Linear& linear, const Source& source, const Target& target) = 0;
    /// Multiplies each head's vector by that head's own matrix, and lays the results side by side.
    virtual Tensor multiplyEachHead(std::span<const Linear> matrices, const Heads& heads) = 0;
    virtual void feedForward(const FeedForward& weights, const Source& source, const Target& target) = 0;
    /// Gives each row the indices of its chosen experts, followed by their weights. It overwrites the logits.
    virtual Tensor route(const Router& router, const Tensor& logits) = 0;
    /// The weighted sum of each row's chosen experts, which all have the same weight types.
    virtual void mixExperts(std::span<const FeedForward> experts, const Tensor& choices, const Source& source,
                            const Target& target) = 0;
    /// A product whose result goes to the host.
    virtual void computeLogits(const Linear& linear, const Source& source, const LogitOptions& options,
                               std::span<float> logits) = 0;
    /// A row for each position: RoPE's cosines, and then its sines.
    virtual Tensor angles(const Rope& rope, std::span<const RotaryPosition> positions) = 0;

    // Through these, a row learns of the earlier ones of its sequence. What they add to a cache is only staged.

    /// Stores keys and values. A latent cache takes no values, since its keys serve as both.
    virtual void remember(const RotatedHeads& keys, const Heads& values, Sequences sequences) = 0;
    /// softmax(query · keys) × values for each head, over the positions that the cache's ring lets each row see.
    virtual Tensor attend(const RotatedHeads& queries, const AttendOptions& options, Sequences sequences) = 0;
    /// The convolution must outlive the caches, as must a scan's weights: part of a draft is committed by replaying it.
    virtual Tensor convolve(const Convolution& convolution, const Tensor& inputs, Sequences sequences) = 0;
    /// The inputs, which it overwrites, are the queries, keys and values, the gates, and the logits of β and of α.
    virtual Tensor scan(const GatedDeltaRule& rule, const Tensor& inputs, Sequences sequences) = 0;
    /// The inputs, which it overwrites, are the gates, the values, keys and queries, and the logits of Δ.
    virtual Tensor scan(const SelectiveScan& weights, const Tensor& inputs, Sequences sequences) = 0;

    /// multiply(), into a new tensor.
    Tensor product(const Linear& linear, const Source& source) {
        const Tensor result = makeTensor(source.tensor.rows, linear.rows());
        multiply(linear, source, into(result));
        return result;
    }

private:
    virtual void enterScope(const char* name) = 0;
    virtual void leaveScope() = 0;
};

} // namespace parlor
