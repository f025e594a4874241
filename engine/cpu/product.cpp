#include "engine/cpu/product.h"

#include "engine/base/per_thread.h"
#include "engine/cpu/cpu_device.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace parlor {
namespace {

struct SpareFloats {
    std::vector<float> room;
    std::vector<float> sums;
};

/// Each task of a matrix with reordered columns reorders the inputs, so it has few tasks.
Product productFor(const Kernels& kernels, const Matrix& weights, std::size_t tokens) {
    Product product = kernels.productFor(weights, tokens);
    if (weights.columnOrder != nullptr)
        product.taskRows = maxTaskRows;
    return product;
}

InputForm formFor(const Kernels& kernels, const Matrix& weights, std::size_t tokens) {
    return weights.columnOrder != nullptr ? InputForm::Floats : kernels.productFor(weights, tokens).form;
}

/// Only GPTQ has such a matrix.
void multiplyReordered(const Kernels& kernels, const Product& product, const Matrix& weights, const Inputs& floats,
                       const Outputs& outputs, std::byte* scratch) {
    constexpr std::size_t mostTokens = 128;
    std::vector<float>& room = perThread<SpareFloats>().room;
    const std::size_t stride = roundUp(bytesIn(product.form, weights.columns), sizeof(float));
    room.resize(std::max(room.size(), weights.columns + std::min(mostTokens, floats.tokens) * stride / sizeof(float)));
    auto* const reordered = reinterpret_cast<std::byte*>(room.data() + weights.columns);
    for (std::size_t first = 0; first < floats.tokens; first += mostTokens) {
        const std::size_t count = std::min(mostTokens, floats.tokens - first);
        for (std::size_t token = 0; token < count; ++token) {
            const auto* row = reinterpret_cast<const float*>(floats.data + (first + token) * floats.stride);
            for (std::size_t column = 0; column < weights.columns; ++column)
                room[column] = row[weights.columnOrder[column]];
            kernels.convert({reinterpret_cast<std::byte*>(room.data()), 0, 1}, weights.columns, product.form,
                            {reordered + token * stride, stride, 1});
        }
        product.multiply(weights, {reordered, stride, count},
                         {outputs.data + first * outputs.stride, outputs.stride, outputs.accumulate}, scratch);
    }
}

void multiplyWithFactor(const Product& product, const Matrix& weights, const Inputs& inputs, const Outputs& outputs,
                        std::byte* scratch) {
    std::vector<float>& sums = perThread<SpareFloats>().sums;
    sums.resize(std::max(sums.size(), inputs.tokens * weights.rows));
    product.multiply(weights, inputs, {sums.data(), weights.rows}, scratch);
    for (std::size_t token = 0; token < inputs.tokens; ++token) {
        float* output = outputs.data + token * outputs.stride;
        for (std::size_t row = 0; row < weights.rows; ++row)
            output[row] = sums[token * weights.rows + row] * weights.factor + (outputs.accumulate ? output[row] : 0);
    }
}

void multiplyWithBias(Workspace& workspace, std::size_t worker, Matrix weights, const float* bias,
                      const ProductInput& input, const Outputs& outputs) {
    if (input.productTokens() == 1)
        weights.prefetchBytes = workspace.prefetchTuner.distance();
    const Product product = productFor(workspace.kernels, weights, input.productTokens());
    if (weights.columnOrder != nullptr)
        multiplyReordered(workspace.kernels, product, weights, input.in(InputForm::Floats), outputs,
                          workspace.scratch(worker));
    else if (weights.factor != 1)
        multiplyWithFactor(product, weights, input.in(product.form), outputs, workspace.scratch(worker));
    else
        product.multiply(weights, input.in(product.form), outputs, workspace.scratch(worker));
    if (bias == nullptr)
        return;
    for (std::size_t token = 0; token < input.tokens(); ++token)
        for (std::size_t row = 0; row < weights.rows; ++row)
            outputs.data[token * outputs.stride + row] += bias[row];
}

const float* biasFrom(const Linear& linear, std::size_t row) {
    return linear.bias.empty() ? nullptr : floatsOf(linear.bias) + row;
}

} // namespace

ProductInput::ProductInput(Workspace& workspace, std::size_t tokens, Readers readers, std::size_t sliceTokens)
    : kernels_(&workspace.kernels), tokens_(tokens), productTokens_(sliceTokens > 0 ? sliceTokens : tokens) {
    for (const Linear* reader : readers) {
        for (const Matrix& part : reader->parts) {
            workspace.reserveScratch(part.columns);
            columns_ = part.columns;
            takeRoom(workspace, formFor(*kernels_, part, productTokens_));
        }
    }
}

ProductInput ProductInput::inParts(Workspace& workspace, std::size_t tokens, Readers readers, std::size_t sliceTokens) {
    ProductInput input(workspace, tokens, readers, sliceTokens);
    if (input.in(InputForm::Shorts).data != nullptr)
        input.takeRoom(workspace, InputForm::Floats);
    return input;
}

void ProductInput::takeRoom(Workspace& workspace, InputForm form) {
    if (auto& rows = forms_[static_cast<std::size_t>(form)]; rows.data == nullptr) {
        const Rows room = workspace.takeRows(tokens_, divideUp(bytesIn(form, columns_), sizeof(float)));
        rows = {reinterpret_cast<std::byte*>(room.data), room.stride * sizeof(float), tokens_};
    }
}

ProductInput::ProductInput(Workspace& workspace, const Source& source, Readers readers, std::size_t sliceTokens)
    : ProductInput(workspace, source.tensor.rows, readers, sliceTokens) {
    const Workspace::Scope scope(workspace, "norm and convert");
    const Rows normed = workspace.takeForWorkers(source.tensor.width);
    workspace.forEachToken(tokens_, [&](std::size_t token, std::size_t worker) {
        const std::span<float> row = rowThroughNorm(workspace.kernels, source, token, normed[worker]);
        write({row.data(), 1, row.size(), 0}, token);
    });
}

ProductInput ProductInput::slice(Interval tokens) const {
    ProductInput part = *this;
    part.tokens_ = tokens.size();
    for (auto& rows : part.forms_)
        if (rows.data != nullptr)
            rows.data += tokens.begin * rows.stride;
    return part;
}

void ProductInput::copyRow(const ProductInput& other, std::size_t otherToken, std::size_t token) const {
    for (std::size_t form = 0; form < forms_.size(); ++form)
        if (const auto& rows = forms_[form]; rows.data != nullptr)
            std::memcpy(rows.data + token * rows.stride, other.forms_[form].data + otherToken * rows.stride,
                        rows.stride);
}

Inputs ProductInput::in(InputForm form) const {
    const auto& rows = forms_[static_cast<std::size_t>(form)];
    return {rows.data, rows.stride, tokens_};
}

void ProductInput::convert(const Inputs& floats, std::size_t count, InputForm form, std::size_t token,
                           std::size_t column) const {
    if (const auto& rows = forms_[static_cast<std::size_t>(form)]; rows.data != nullptr)
        kernels_->convert(floats, count, form,
                          {rows.data + token * rows.stride + bytesIn(form, column), rows.stride, floats.tokens});
}

void ProductInput::write(const Rows& values, std::size_t token) const {
    for (const InputForm form : {InputForm::Floats, InputForm::Blocks, InputForm::BFloat16, InputForm::Shorts})
        convert(values.asInputs(), values.width, form, token, 0);
}

void ProductInput::writePart(const Rows& values, std::size_t column) const {
    for (const InputForm form : {InputForm::Floats, InputForm::Blocks, InputForm::BFloat16})
        convert(values.asInputs(), values.width, form, 0, column);
}

void ProductInput::joinParts(Workspace& workspace) const {
    if (in(InputForm::Shorts).data != nullptr)
        workspace.forEachToken(tokens_, [&](std::size_t token, std::size_t) {
            convert(slice({token, token + 1}).in(InputForm::Floats), columns_, InputForm::Shorts, token, 0);
        });
}

std::size_t rowsPerTask(Workspace& workspace, const Matrix& matrix, std::size_t tokens) {
    const std::size_t most = productFor(workspace.kernels, matrix, tokens).taskRows;
    const std::size_t tasks = roundUp(divideUp(matrix.rows, most), workspace.pool().size());
    return roundUp(divideUp(matrix.rows, tasks), InputBlock::size);
}

void multiplyRows(Workspace& workspace, std::size_t worker, const Linear& linear, Interval rows,
                  const ProductInput& input, const Outputs& outputs) {
    multiplyWithBias(workspace, worker, sliceRows(linear.parts.front(), rows.begin, rows.size()),
                     biasFrom(linear, rows.begin), input, outputs);
}

void multiplyOnAllThreads(Workspace& workspace, const Linear& linear, const ProductInput& input,
                          const Outputs& outputs) {
    const Workspace::Scope scope(workspace, "products");
    const std::size_t taskRows = rowsPerTask(workspace, linear.parts.front(), input.tokens());
    std::size_t tasks = 0;
    for (const Matrix& part : linear.parts)
        tasks += divideUp(part.rows, taskRows);

    workspace.pool().forEach(tasks, [&](std::size_t task, std::size_t worker) {
        const Matrix* part = linear.parts.data();
        std::size_t partStart = 0;
        for (; task * taskRows >= part->rows; ++part) {
            task -= divideUp(part->rows, taskRows);
            partStart += part->rows;
        }
        const std::size_t first = task * taskRows;
        multiplyWithBias(workspace, worker, sliceRows(*part, first, std::min(taskRows, part->rows - first)),
                         biasFrom(linear, partStart + first), input,
                         {outputs.data + partStart + first, outputs.stride, outputs.accumulate});
    });
}

void CpuDevice::multiply(const Linear& linear, const Source& source, const Target& target) {
    const Workspace::Scope scope(workspace_);
    multiplyOnAllThreads(workspace_, linear, ProductInput(workspace_, source, {&linear}), outputsOf(target));
}

Tensor CpuDevice::multiplyEachHead(std::span<const Linear> matrices, const Heads& heads) {
    const std::size_t tokens = heads.tensor.rows;
    const std::size_t rows = matrices.front().rows();
    const Tensor results = makeTensor(tokens, matrices.size() * rows);
    const Workspace::Scope scope(workspace_, "products");
    const ProductInput rooms(workspace_, pool().size() * tokens, {matrices.data()}, tokens);
    pool().forEach(matrices.size(), [&](std::size_t head, std::size_t worker) {
        const ProductInput input = rooms.slice({worker * tokens, (worker + 1) * tokens});
        input.write(rowsOf(heads.tensor).columns(head * heads.pitch, heads.width), 0);
        multiplyRows(workspace_, worker, matrices[head], {0, rows}, input,
                     rowsOf(results).columns(head * rows, rows).overwrite());
    });
    return results;
}

void CpuDevice::computeLogits(const Linear& linear, const Source& source, const LogitOptions& options,
                              std::span<float> logits) {
    const Workspace::Scope scope(workspace_, "logits");
    const ProductInput input(workspace_, source, {&linear});
    if (options.groups.empty()) {
        multiplyOnAllThreads(workspace_, linear, input, {logits.data(), linear.rows()});
    } else {
        std::ranges::fill(logits, -std::numeric_limits<float>::infinity());
        pool().forEach(options.groups.size(), [&](std::size_t task, std::size_t worker) {
            const auto first = static_cast<std::size_t>(options.groups[task]);
            multiplyRows(workspace_, worker, linear,
                         {first, std::min(linear.rows(), first + LogitOptions::groupTokens)}, input,
                         {logits.data() + first, linear.rows()});
        });
    }
    if (options.scale == 1 && options.softCap == 0)
        return;
    constexpr std::size_t chunk = 4096;
    pool().forEach(divideUp(logits.size(), chunk), [&](std::size_t task, std::size_t) {
        for (float& logit : logits.subspan(task * chunk, std::min(chunk, logits.size() - task * chunk))) {
            logit *= options.scale;
            if (options.softCap > 0 && logit != -std::numeric_limits<float>::infinity())
                logit = options.softCap * std::tanh(logit / options.softCap);
        }
    });
}

} // namespace parlor
