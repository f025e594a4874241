#include "engine/cpu/cpu_device.h"

#include "engine/cpu/mixing/key_value_cache.h"
#include "engine/cpu/mixing/recurrent_cache.h"
#include "engine/cpu/packer.h"

#include <algorithm>

namespace parlor {

CpuDevice::CpuDevice(const Kernels& kernels, int threads, int usualThreads)
    : usualThreads_(usualThreads), workspace_(kernels, threads > 0 ? threads : usualThreads) {}

void CpuDevice::setThreads(int threads) {
    workspace_.setThreads(threads > 0 ? threads : usualThreads_);
}

std::unique_ptr<WeightStore> CpuDevice::makeWeightStore(WeightStore::Options options) {
    return std::make_unique<Packer>(workspace_, std::move(options));
}

std::unique_ptr<CacheStore> CpuDevice::makeCache(const CacheShape& shape, const CacheOptions& options) {
    if (const auto* keysAndValues = std::get_if<KeyValueShape>(&shape))
        return std::make_unique<KeyValueCache>(KeyValueLayout(*keysAndValues, options));
    if (const auto* state = std::get_if<StateShape>(&shape))
        return std::make_unique<RecurrentCache>(state->floats);
    return nullptr;
}

Tensor CpuDevice::makeTensor(std::size_t rows, std::size_t width) {
    const Rows room = workspace_.takeRows(rows, width);
    return {reinterpret_cast<Buffer*>(room.data), 0, rows, width, room.stride};
}

void CpuDevice::write(std::span<const float> numbers, const Tensor& tensor) {
    for (std::size_t row = 0; row < tensor.rows; ++row)
        std::ranges::copy(numbers.subspan(row * tensor.width, tensor.width), rowsOf(tensor)[row].begin());
}

void CpuDevice::read(const Tensor& tensor, std::span<float> numbers) {
    rowsOf(tensor).copyTo(numbers);
}

Tensor CpuDevice::lookUp(const Matrix& table, std::span<const Token> tokens) {
    const Tensor result = makeTensor(tokens.size(), table.columns);
    workspace_.forEachToken(tokens.size(), [&](std::size_t token, std::size_t) {
        const std::span<float> row = rowsOf(result)[token];
        kernels().readRow(table, tokens[token], row.data());
        if (table.factor != 1)
            kernels().scale(row.data(), row.size(), table.factor, nullptr, row.data(), false);
        if (table.columnOrder != nullptr)
            for (std::size_t column = 0; const float value : std::vector(row.begin(), row.end()))
                row[table.columnOrder[column++]] = value;
    });
    return result;
}

void CpuDevice::scale(const Source& source, float factor, const Target& target) {
    const Workspace::Scope scope(workspace_);
    const Rows rooms = workspace_.takeForWorkers(source.tensor.width);
    workspace_.forEachToken(source.tensor.rows, [&](std::size_t token, std::size_t worker) {
        const std::span<const float> row = rowThroughNorm(kernels(), source, token, rooms[worker]);
        kernels().scale(row.data(), row.size(), factor, nullptr, rowsOf(target.tensor)[token].data(),
                        target.accumulates);
    });
}

void CpuDevice::clamp(const Tensor& tensor, Range range) {
    workspace_.forEachToken(tensor.rows, [&](std::size_t token, std::size_t) {
        for (float& number : rowsOf(tensor)[token])
            number = std::min(std::max(number, range.least), range.most);
    });
}

void CpuDevice::gate(std::optional<Activation> activation, const Tensor& gates, const Tensor& values) {
    workspace_.forEachToken(values.rows, [&](std::size_t token, std::size_t) {
        const std::span<float> factors = rowsOf(gates)[token];
        float* row = rowsOf(values)[token].data();
        if (activation)
            kernels().gate(*activation, factors.data(), nullptr, factors.size());
        if (factors.size() == 1)
            kernels().scale(row, values.width, factors.front(), nullptr, row, false);
        else
            kernels().scale(row, values.width, 1, factors.data(), row, false);
    });
}

} // namespace parlor
