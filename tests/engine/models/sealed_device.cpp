#include "tests/engine/models/sealed_device.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>

namespace parlor::test {
namespace {

using Numbers = std::vector<double>;

template <typename Pointer>
Pointer handleFor(std::size_t index) {
    return std::bit_cast<Pointer>(std::uintptr_t{index + 1});
}

std::size_t indexOf(const void* handle) {
    return std::bit_cast<std::uintptr_t>(handle) - 1;
}

Numbers partOf(const Numbers& numbers, std::size_t first, std::size_t count) {
    return {numbers.data() + first, numbers.data() + first + count};
}

Numbers times(Numbers numbers, double factor) {
    for (double& number : numbers)
        number *= factor;
    return numbers;
}

void addTo(Numbers& sum, const Numbers& more) {
    for (std::size_t i = 0; i < sum.size(); ++i)
        sum[i] += more.at(i);
}

double dot(const Numbers& left, const Numbers& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

double sigmoid(double x) {
    return 1 / (1 + std::exp(-x));
}

double capped(double x, double cap) {
    return cap > 0 ? cap * std::tanh(x / cap) : x;
}

double gated(Activation activation, double x, double up) {
    switch (activation) {
    case Activation::Silu:
        return x * sigmoid(x) * up;
    case Activation::Gelu:
        return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) * up;
    case Activation::Sigmoid:
        return sigmoid(x) * up;
    case Activation::SquaredRelu:
        return std::pow(std::max(x, 0.0), 2) * up;
    default:
        return std::min(x, 7.0) * sigmoid(1.702 * std::min(x, 7.0)) * (std::clamp(up, -7.0, 7.0) + 1);
    }
}

/// It keeps something for every position, and so has no use for snapshots.
struct SealedCache final : CacheStore {
    struct Entry {
        std::vector<Numbers> keys;   ///< For each head. A recurrent layer has its input here,
        std::vector<Numbers> values; ///< and here each head's state after it, row by row.
    };

    void apply(const CacheEdit& edit) override {
        if (edit.kind == CacheEdit::Kind::SetSinks)
            sinks = edit.range.end;
    }
    void listBlocks(const PagesInUse& /*pages*/, BlockUse /*use*/, std::vector<Block>& /*blocks*/) override {
        throw Error("The sealed device saves nothing.");
    }

    std::map<std::size_t, Entry> entries;
    KeyValueShape shape = {};
    std::size_t capacity = 0;
    std::size_t sinks = 0;
};

class SealedWeights final : public WeightStore {
public:
    explicit SealedWeights(std::deque<Numbers>& weights) : weights_(weights) {}

    Matrix place(const Matrix& stored, const MappedFile& /*file*/) override {
        std::vector<float> numbers(stored.rows * stored.columns);
        for (std::size_t row = 0; row < stored.rows; ++row)
            decodeRow(stored, row, 0, stored.columns, &numbers[row * stored.columns]);
        const auto* handle = handleFor<const std::byte*>(indexOf(place(std::move(numbers)).buffer));
        return {.type = stored.type, .rows = stored.rows, .columns = stored.columns, .data = handle, .packed = true};
    }

    WeightVector place(std::vector<float> values) override {
        weights_.emplace_back(values.begin(), values.end());
        return {handleFor<const Buffer*>(weights_.size() - 1), values.size()};
    }

private:
    std::deque<Numbers>& weights_;
};

class SealedDevice final : public Device {
public:
    void setThreads(int /*threads*/) override {}

    std::unique_ptr<WeightStore> makeWeightStore(WeightStore::Options /*options*/) override {
        return std::make_unique<SealedWeights>(weights_);
    }

    std::unique_ptr<CacheStore> makeCache(const CacheShape& shape, const CacheOptions& options) override {
        auto cache = std::make_unique<SealedCache>();
        cache->capacity = options.capacity;
        if (const auto* keysAndValues = std::get_if<KeyValueShape>(&shape))
            cache->shape = *keysAndValues;
        return cache;
    }

    /// Its NaNs spoil any result that depends on what was never written.
    Tensor makeTensor(std::size_t rows, std::size_t width) override {
        tensors_.emplace_back(rows * width, NAN);
        return {handleFor<Buffer*>(tensors_.size() - 1), 0, rows, width, width};
    }

    void write(std::span<const float> numbers, const Tensor& tensor) override {
        fill(into(tensor), [&](std::size_t row) {
            const auto some = numbers.subspan(row * tensor.width, tensor.width);
            return Numbers(some.begin(), some.end());
        });
    }

    void read(const Tensor& tensor, std::span<float> numbers) override {
        for (std::size_t row = 0; row < tensor.rows; ++row)
            std::ranges::copy(rowOf(tensor, row), numbers.subspan(row * tensor.width).begin());
    }

    Tensor lookUp(const Matrix& table, std::span<const Token> tokens) override {
        return made(tokens.size(), table.columns, [&](std::size_t row) {
            if (table.packed)
                return partOf(weights_.at(indexOf(table.data)), tokens[row] * table.columns, table.columns);
            std::vector<float> numbers(table.columns);
            decodeRow(table, tokens[row], 0, table.columns, numbers.data());
            return Numbers(numbers.begin(), numbers.end());
        });
    }

    void scale(const Source& source, float factor, const Target& target) override {
        fill(target, [&](std::size_t row) { return times(rowOf(source, row), factor); });
    }

    void clamp(const Tensor& tensor, Range range) override {
        fill(into(tensor), [&](std::size_t row) {
            Numbers result = rowOf(tensor, row);
            for (double& number : result)
                number = std::clamp<double>(number, range.least, range.most);
            return result;
        });
    }

    void gate(std::optional<Activation> activation, const Tensor& gates, const Tensor& values) override {
        fill(into(values), [&](std::size_t row) {
            const Numbers factors = rowOf(gates, row);
            Numbers result = rowOf(values, row);
            for (std::size_t i = 0; i < result.size(); ++i) {
                const double factor = factors[i % factors.size()];
                result[i] = activation ? gated(*activation, factor, result[i]) : factor * result[i];
            }
            return result;
        });
        spoil(gates);
    }

    void multiply(const Linear& linear, const Source& source, const Target& target) override {
        fill(target, [&](std::size_t row) { return applied(linear, rowOf(source, row)); });
    }

    Tensor multiplyEachHead(std::span<const Linear> matrices, const Heads& heads) override {
        return made(heads.tensor.rows, matrices.size() * matrices.front().rows(), [&](std::size_t row) {
            Numbers all;
            for (std::size_t head = 0; head < matrices.size(); ++head)
                std::ranges::copy(applied(matrices[head], headOf(heads, row, head)), std::back_inserter(all));
            return all;
        });
    }

    void feedForward(const FeedForward& weights, const Source& source, const Target& target) override {
        fill(target, [&](std::size_t row) { return applied(weights, rowOf(source, row)); });
    }

    Tensor route(const Router& router, const Tensor& logits) override {
        return made(logits.rows, 2 * router.spec.chosen,
                    [&](std::size_t row) { return choicesOf(router, rowOf(logits, row)); });
    }

    void mixExperts(std::span<const FeedForward> experts, const Tensor& choices, const Source& source,
                    const Target& target) override {
        fill(target, [&](std::size_t row) {
            const Numbers chosen = rowOf(choices, row);
            Numbers sum(target.tensor.width);
            for (std::size_t i = 0; i < chosen.size() / 2; ++i)
                addTo(sum, times(applied(experts[static_cast<std::size_t>(chosen[i])], rowOf(source, row)),
                                 chosen[chosen.size() / 2 + i]));
            return sum;
        });
    }

    void computeLogits(const Linear& linear, const Source& source, const LogitOptions& options,
                       std::span<float> logits) override {
        read(product(linear, source), logits);
        for (float& logit : logits)
            logit = static_cast<float>(capped(logit * options.scale, options.softCap));
        for (std::size_t index = 0; index < logits.size() && !options.groups.empty(); ++index)
            if (const std::size_t token = index % linear.rows();
                !std::ranges::binary_search(options.groups, Token(token - token % LogitOptions::groupTokens)))
                logits[index] = -INFINITY;
    }

    Tensor angles(const Rope& rope, std::span<const RotaryPosition> positions) override {
        const std::size_t pairs = rope.frequencies.size();
        return made(positions.size(), 2 * pairs, [&](std::size_t row) {
            Numbers table(2 * pairs);
            for (std::size_t i = 0; i < pairs; ++i) {
                const double angle = rope.frequenciesFor(positions[row].isLong)[i] * double(positions[row].position);
                table[i] = rope.gain * std::cos(angle);
                table[pairs + i] = rope.gain * std::sin(angle);
            }
            return table;
        });
    }

    void remember(const RotatedHeads& keys, const Heads& values, Sequences sequences) override {
        forEachRow(sequences, [&](const Place& at) {
            SealedCache::Entry& entry = at.cache.entries[at.position] = {};
            for (std::size_t head = 0; head < at.cache.shape.heads; ++head) {
                entry.keys.push_back(rotated(keys, at.row, head, at.angle));
                entry.values.push_back(values.width > 0 ? headOf(values, at.row, head) : entry.keys.back());
            }
        });
    }

    Tensor attend(const RotatedHeads& queries, const AttendOptions& options, Sequences sequences) override {
        const Tensor results = makeTensor(queries.turned.tensor.rows, options.heads * options.resultWidth);
        forEachRow(sequences, [&](const Place& at) {
            for (std::size_t head = 0; head < options.heads; ++head)
                put(into(results.columns(head * options.resultWidth, options.resultWidth)), at.row,
                    attended(queries, options, at, head));
        });
        return results;
    }

    Tensor convolve(const Convolution& convolution, const Tensor& inputs, Sequences sequences) override {
        const Tensor results = makeTensor(inputs.rows, inputs.width);
        forEachRow(sequences, [&](const Place& at) {
            put(into(results), at.row, convolved(convolution, rowOf(inputs, at.row), at));
        });
        return results;
    }

    Tensor scan(const GatedDeltaRule& rule, const Tensor& inputs, Sequences sequences) override {
        const GatedDeltaSpec& spec = rule.spec;
        const Tensor results = makeTensor(inputs.rows, spec.valueHeads * spec.valueWidth);
        forEachRow(sequences, [&](const Place& at) {
            const Numbers input = rowOf(inputs, at.row);
            Numbers mixed = convolved(rule.convolution, partOf(input, 0, spec.convolvedWidth()), at);
            for (double& number : mixed)
                number = gated(Activation::Silu, number, 1);
            at.cache.entries[at.position].values =
                at.position > 0 ? at.cache.entries.at(at.position - 1).values
                                : std::vector(spec.valueHeads * spec.keyWidth, Numbers(spec.valueWidth));
            for (std::size_t head = 0; head < spec.valueHeads; ++head)
                put(into(results.columns(head * spec.valueWidth, spec.valueWidth)), at.row,
                    deltaStep(rule, input, mixed, at, head));
        });
        spoil(inputs);
        return results;
    }

    Tensor scan(const SelectiveScan& weights, const Tensor& inputs, Sequences sequences) override {
        const Mamba2Spec& spec = weights.spec;
        const Tensor results = makeTensor(inputs.rows, spec.innerWidth());
        forEachRow(sequences, [&](const Place& at) {
            const Numbers input = rowOf(inputs, at.row);
            Numbers mixed = convolved(weights.convolution, partOf(input, spec.innerWidth(), spec.convolvedWidth()), at);
            for (double& number : mixed)
                number = gated(Activation::Silu, number, 1);
            at.cache.entries[at.position].values =
                at.position > 0 ? at.cache.entries.at(at.position - 1).values
                                : std::vector(spec.heads * spec.keyWidth, Numbers(spec.valueWidth));
            for (std::size_t head = 0; head < spec.heads; ++head)
                put(into(results.columns(head * spec.valueWidth, spec.valueWidth)), at.row,
                    selectiveStep(weights, input, mixed, at, head));
        });
        spoil(inputs);
        return results;
    }

private:
    struct Place {
        SealedCache& cache;
        std::size_t row;
        std::size_t position;
        std::size_t angle;
        std::size_t sinksAngle;
    };

    void enterScope(const char* /*name*/) override { marks_.push_back(tensors_.size()); }

    /// The handles are not used again, so reading a tensor after its scope throws.
    void leaveScope() override {
        for (std::size_t index = marks_.back(); index < tensors_.size(); ++index)
            tensors_[index] = Numbers();
        marks_.pop_back();
    }

    static void forEachRow(Sequences sequences, const std::function<void(const Place&)>& visit) {
        for (const SequenceRows& rows : sequences)
            for (std::size_t i = 0; i < rows.rows.size(); ++i)
                visit({static_cast<SealedCache&>(*rows.cache), rows.rows.begin + i, rows.position + i,
                       rows.firstAngle + i, rows.sinksAngle});
    }

    double& numberAt(const Tensor& tensor, std::size_t row, std::size_t column) {
        return tensors_.at(indexOf(tensor.buffer)).at(tensor.offset + row * tensor.stride + column);
    }

    Numbers rowOf(const Tensor& tensor, std::size_t row) {
        Numbers numbers(tensor.width);
        for (std::size_t i = 0; i < tensor.width; ++i)
            numbers[i] = numberAt(tensor, row, i);
        return numbers;
    }

    Numbers rowOf(const Source& source, std::size_t row) { return normed(rowOf(source.tensor, row), source.norm); }

    Numbers headOf(const Heads& heads, std::size_t row, std::size_t head) {
        return rowOf({heads.tensor.columns(head * heads.pitch, heads.width), heads.norm}, row);
    }

    void put(const Target& target, std::size_t row, const Numbers& numbers) {
        for (std::size_t i = 0; i < target.tensor.width; ++i) {
            double& number = numberAt(target.tensor, row, i);
            number = numbers.at(i) + (target.accumulates ? number : 0);
        }
    }

    void fill(const Target& target, const std::function<Numbers(std::size_t row)>& rowFor) {
        for (std::size_t row = 0; row < target.tensor.rows; ++row)
            put(target, row, rowFor(row));
    }

    Tensor made(std::size_t rows, std::size_t width, const std::function<Numbers(std::size_t row)>& rowFor) {
        const Tensor tensor = makeTensor(rows, width);
        fill(into(tensor), rowFor);
        return tensor;
    }

    void spoil(const Tensor& tensor) {
        fill(into(tensor), [&](std::size_t) { return Numbers(tensor.width, NAN); });
    }

    double weightAt(const WeightVector& vector, std::size_t index, double absent = 0) const {
        return vector.empty() ? absent : weights_.at(indexOf(vector.buffer)).at(index);
    }

    Numbers normed(Numbers numbers, const Norm* norm) const {
        for (std::size_t first = 0; norm != nullptr && first < numbers.size(); first += norm->weights.size) {
            const Numbers part = partOf(numbers, first, norm->weights.size);
            const double size = std::sqrt(dot(part, part) / double(part.size()) + norm->epsilon);
            for (std::size_t i = 0; i < part.size(); ++i)
                numbers[first + i] *= weightAt(norm->weights, i) / size;
        }
        return numbers;
    }

    Numbers applied(const Linear& linear, const Numbers& input) const {
        Numbers output;
        for (const Matrix& part : linear.parts)
            for (std::size_t row = 0; row < part.rows; ++row)
                output.push_back(std::inner_product(input.begin(), input.end(),
                                                    &weights_.at(indexOf(part.data)).at(row * part.columns),
                                                    weightAt(linear.bias, output.size())));
        return output;
    }

    Numbers applied(const FeedForward& weights, const Numbers& input) const {
        Numbers inner = applied(weights.gate, input);
        const Numbers ups = weights.up.parts.empty() ? Numbers(inner.size(), 1) : applied(weights.up, input);
        for (std::size_t i = 0; i < inner.size(); ++i)
            inner[i] = gated(weights.activation, inner[i], ups[i]);
        return applied(weights.down, inner);
    }

    Numbers choicesOf(const Router& router, Numbers scores) const {
        const RouterSpec& spec = router.spec;
        const bool isSoftmax = spec.score == RouterSpec::Score::Softmax;
        for (double& score : scores)
            score = isSoftmax ? std::exp(score) : sigmoid(score);
        if (isSoftmax)
            scores = times(scores, 1 / std::reduce(scores.begin(), scores.end()));
        const auto merit = [&](std::size_t expert) { return scores[expert] + weightAt(router.choiceBias, expert); };

        std::vector groups(spec.groups, std::vector<std::size_t>(spec.experts / spec.groups));
        for (std::size_t group = 0; group < spec.groups; ++group) {
            std::iota(groups[group].begin(), groups[group].end(), group * groups[group].size());
            std::ranges::sort(groups[group], std::greater(), merit);
        }
        std::ranges::sort(groups, std::greater(), [&](const auto& group) {
            return merit(group[0]) + (spec.groupLeaders > 1 && group.size() > 1 ? merit(group[1]) : 0);
        });
        std::vector<std::size_t> best;
        for (std::size_t group = 0; group < spec.chosenGroups; ++group)
            best.insert(best.end(), groups[group].begin(), groups[group].end());
        std::ranges::sort(best, std::greater(), merit);
        best.resize(spec.chosen);

        double total = 0;
        for (const std::size_t expert : best)
            total += scores[expert];
        Numbers choices(best.begin(), best.end());
        for (const std::size_t expert : best)
            choices.push_back(scores[expert] * spec.scale / (spec.normalizes ? total : 1) *
                              weightAt(router.expertScales, expert, 1));
        return choices;
    }

    Numbers rotated(const RotatedHeads& heads, std::size_t row, std::size_t head, std::size_t angle) {
        Numbers all = headOf(heads.plain, row, head);
        const Numbers unturned = headOf(heads.turned, row, head);
        const Numbers table = rowOf(heads.rotation.table, angle);
        const std::size_t pairs = table.size() / 2;
        const bool isHalves = heads.rotation.pairing == Rope::Pairing::Halves;
        Numbers turned = unturned;
        for (std::size_t i = 0; i < pairs; ++i) {
            const std::size_t x = isHalves ? i : 2 * i;
            const std::size_t y = isHalves ? i + pairs : 2 * i + 1;
            turned[x] = unturned[x] * table[i] - unturned[y] * table[pairs + i];
            turned[y] = unturned[y] * table[i] + unturned[x] * table[pairs + i];
        }
        all.insert(all.end(), turned.begin(), turned.end());
        return all;
    }

    Numbers attended(const RotatedHeads& queries, const AttendOptions& options, const Place& at, std::size_t head) {
        const SealedCache& cache = at.cache;
        const bool isWindow = cache.shape.window > 0 && cache.shape.window < cache.capacity;
        const std::size_t sinks = isWindow ? 0 : cache.sinks;
        const std::size_t recent = isWindow ? cache.shape.window : cache.capacity - sinks;
        const std::size_t keyHead = head / (options.heads / cache.shape.heads);
        const Numbers query = rotated(queries, at.row, head, at.angle);
        const Numbers forSinks = at.position < cache.capacity ? query : rotated(queries, at.row, head, at.sinksAngle);

        const std::size_t periods = std::min(at.position, cache.capacity - 1) / options.growth.period;
        const double scale = options.scale * (1 + options.growth.rate * std::log(1 + double(periods)));

        Numbers sum(options.resultWidth);
        double total = std::exp(weightAt(options.sinkLogits, head, -HUGE_VAL));
        for (std::size_t seen = 0; seen <= at.position; ++seen) {
            if (seen >= sinks && seen + recent <= at.position)
                continue;
            const SealedCache::Entry& entry = cache.entries.at(seen);
            const double score = scale * dot(seen < sinks ? forSinks : query, entry.keys[keyHead]);
            const double weight = std::exp(capped(score, options.softCap));
            addTo(sum, times(entry.values[keyHead], weight));
            total += weight;
        }
        const Numbers gates = headOf(options.gates, at.row, head);
        for (std::size_t i = 0; i < sum.size() && !gates.empty(); ++i)
            sum[i] *= sigmoid(gates[i % gates.size()]);
        return times(sum, 1 / total);
    }

    Numbers convolved(const Convolution& convolution, const Numbers& input, const Place& at) const {
        at.cache.entries[at.position].keys = {input};
        Numbers sum(input.size());
        for (std::size_t i = 0; i < sum.size(); ++i) {
            sum[i] = weightAt(convolution.bias, i);
            for (std::size_t back = 0; back < convolution.taps && back <= at.position; ++back)
                sum[i] += at.cache.entries.at(at.position - back).keys[0][i] *
                          weightAt(convolution.weights, (convolution.taps - 1 - back) * sum.size() + i);
        }
        return sum;
    }

    Numbers deltaStep(const GatedDeltaRule& rule, const Numbers& input, const Numbers& mixed, const Place& at,
                      std::size_t head) const {
        const GatedDeltaSpec& spec = rule.spec;
        const std::size_t keyHead = spec.keyHeadsRepeat ? head % spec.keyHeads : head * spec.keyHeads / spec.valueHeads;
        const auto unit = [&](std::size_t index) {
            const Numbers vector = partOf(mixed, index * spec.keyWidth, spec.keyWidth);
            return times(vector, 1 / std::sqrt(dot(vector, vector) + 1e-6));
        };
        const Numbers query = times(unit(keyHead), 1 / std::sqrt(double(spec.keyWidth)));
        const Numbers key = unit(spec.keyHeads + keyHead);
        const Numbers gates = partOf(input, mixed.size() + head * spec.valueWidth, spec.valueWidth);
        const double* logits = &input[mixed.size() + spec.valueHeads * spec.valueWidth + head];
        const double alpha = std::pow(1 + std::exp(logits[spec.valueHeads] + weightAt(rule.decayBiases, head)),
                                      weightAt(rule.decayRates, head));

        const auto state = std::span(at.cache.entries[at.position].values).subspan(head * spec.keyWidth, spec.keyWidth);
        Numbers delta = partOf(mixed, 2 * spec.keyHeads * spec.keyWidth + head * spec.valueWidth, spec.valueWidth);
        for (std::size_t i = 0; i < spec.keyWidth; ++i)
            addTo(delta, times(state[i] = times(state[i], alpha), -key[i]));
        Numbers result(spec.valueWidth);
        for (std::size_t i = 0; i < spec.keyWidth; ++i) {
            addTo(state[i], times(delta, key[i] * sigmoid(logits[0])));
            addTo(result, times(state[i], query[i]));
        }
        result = normed(result, &rule.resultNorm);
        for (std::size_t i = 0; i < result.size(); ++i)
            result[i] = gated(Activation::Silu, gates[i], result[i]);
        return result;
    }

    Numbers selectiveStep(const SelectiveScan& weights, const Numbers& input, const Numbers& mixed, const Place& at,
                          std::size_t head) const {
        const Mamba2Spec& spec = weights.spec;
        const std::size_t group = head * spec.groups / spec.heads;
        const Numbers value = partOf(mixed, head * spec.valueWidth, spec.valueWidth);
        const Numbers key = partOf(mixed, spec.innerWidth() + group * spec.keyWidth, spec.keyWidth);
        const Numbers query = partOf(mixed, spec.innerWidth() + (spec.groups + group) * spec.keyWidth, spec.keyWidth);
        const double logit = input[spec.innerWidth() + mixed.size() + head];
        const double step = std::log(1 + std::exp(logit + weightAt(weights.stepBiases, head)));

        const auto state = std::span(at.cache.entries[at.position].values).subspan(head * spec.keyWidth, spec.keyWidth);
        Numbers result = times(value, weightAt(weights.skips, head));
        for (std::size_t i = 0; i < spec.keyWidth; ++i) {
            state[i] = times(state[i], std::exp(step * weightAt(weights.decayRates, head)));
            addTo(state[i], times(value, step * key[i]));
            addTo(result, times(state[i], query[i]));
        }
        for (std::size_t i = 0; i < result.size(); ++i)
            result[i] = gated(Activation::Silu, input[head * spec.valueWidth + i], result[i]);
        return result;
    }

    std::deque<Numbers> weights_;
    std::deque<Numbers> tensors_;
    std::vector<std::size_t> marks_;
};

} // namespace

std::unique_ptr<Device> makeSealedDevice() {
    return std::make_unique<SealedDevice>();
}

} // namespace parlor::test
