#include "engine/vulkan/product_kernels.h"
#include "engine/vulkan/vulkan_device.h"

#include <limits>

namespace parlor::vulkan {
namespace {

/// As many whole tiles as a submission has patience for.
std::size_t tokensAtOnce(const Queue& queue, double operationsForEach) {
    return std::max<std::size_t>(static_cast<std::size_t>(queue.patience() / operationsForEach) / widestTile, 1) *
           widestTile;
}

} // namespace

Tensor VulkanDevice::lookUp(const Matrix& table, std::span<const Token> tokens) {
    const Tensor result = makeTensor(tokens.size(), table.columns);
    if (!table.packed) {
        std::vector<float> numbers(tokens.size() * table.columns);
        for (std::size_t row = 0; row < tokens.size(); ++row)
            decodeRow(table, tokens[row], 0, table.columns, &numbers[row * table.columns]);
        write(numbers, result);
        return result;
    }
    const PlacedMatrix& placed = placedOf(table);
    std::vector<RowPlace> places;
    for (const Token token : tokens) {
        const PlacedMatrix::Piece& piece = placed.pieceOf(token);
        places.push_back({piece.address, (token - piece.rows.begin) * placed.rowBytes});
    }
    const Scope scope(*this);
    const Address room = sendTable(std::as_bytes(std::span(places)));
    const std::size_t quads = result.stride / 4;
    queue_.dispatch(kernelFor(Shader::LookUp, table.type), {divideUp(quads, groupThreads), tokens.size()},
                    LookUpCall{room, placed.codebook, addressOf(result), quads});
    return result;
}

void VulkanDevice::multiply(const Linear& linear, const Source& source, const Target& target) {
    const Scope scope(*this);
    multiplyInput(linear, inputFor(source, target.tensor), target);
}

Tensor VulkanDevice::inputFor(const Source& source, const Tensor& target) {
    const Tensor& given = source.tensor;
    const bool isPadded = given.width % runSize == 0;
    if (source.norm == nullptr && isPadded && given.offset % 4 == 0 && given.buffer != target.buffer)
        return given;
    const Tensor input = makeTensor(given.rows, given.width);
    const bool hasParts = source.norm != nullptr && source.norm->weights.size < given.width;
    if (hasParts)
        scale(source, 1, into(input));
    if (!hasParts || !isPadded)
        norm({hasParts ? input : given, given.width, 0, hasParts ? nullptr : source.norm}, 1, 1, into(input), 0,
             input.stride);
    return input;
}

void VulkanDevice::multiplyInput(const Linear& linear, const Tensor& input, const Target& target) {
    const std::size_t most = tokensAtOnce(queue_, operationsOf(linear));
    for (std::size_t first = 0; first < input.rows; first += most) {
        const Interval tokens{first, std::min(first + most, input.rows)};
        const bool isTiled = tokens.size() > mostThinTokens;
        const auto shaderFor = [&](const Matrix& part) { return isTiled ? tileShaderFor(part) : Shader::ThinProduct; };
        const Scope scope(*this);
        std::map<Shader, Tensor> rounded;
        for (const Matrix& part : linear.parts)
            if (const Shader shader = shaderFor(part); !rounded.contains(shader))
                rounded[shader] = roundedFor(shader, input.slice(tokens));
        std::size_t column = 0;
        for (const Matrix& part : linear.parts) {
            const Shader shader = shaderFor(part);
            for (const PlacedMatrix::Piece& piece : placedOf(part).pieces) {
                if (column > 0)
                    queue_.overlapNext();
                const Address bias = linear.bias.empty() ? 0 : addressOf(linear.bias) + column * sizeof(float);
                dispatchProduct(part, piece.rows.size(), ProductKind::OneMatrix, shader, tokens.size(), 1,
                                {.matrix = {piece.address, bias},
                                 .inputs = addressOf(rounded[shader]),
                                 .outputs = addressOf(target.tensor.slice(tokens).columnsFrom(column)),
                                 .inputStride = rounded[shader].stride / 4,
                                 .outputStride = target.tensor.stride,
                                 .accumulates = target.accumulates});
                column += piece.rows.size();
            }
        }
        if (isTiled)
            queue_.spend(operationsOf(linear) * static_cast<double>(tokens.size()));
    }
}

Tensor VulkanDevice::multiplyEachHead(std::span<const Linear> matrices, const Heads& heads) {
    const Matrix& matrix = matrices.front().parts.front();
    const std::size_t tokens = heads.tensor.rows;
    const Tensor result = makeTensor(tokens, matrices.size() * matrix.rows);
    const Scope scope(*this);
    const std::size_t pitch = roundUp(heads.width, runSize);
    const Tensor input = makeTensor(tokens, matrices.size() * pitch);
    norm(heads, matrices.size(), 1, into(input), pitch, pitch);
    dispatchProduct(matrix, matrix.rows, ProductKind::EachHead,
                    tokens > mostThinTokens ? Shader::TiledProduct : Shader::ThinProduct, tokens, matrices.size(),
                    {.matrices = tableOf(matrices, std::identity()),
                     .inputs = addressOf(input),
                     .outputs = addressOf(result),
                     .inputStride = pitch / 4,
                     .outputStride = result.stride});
    return result;
}

void VulkanDevice::feedForward(const FeedForward& weights, const Source& source, const Target& target) {
    const Scope scope(*this);
    const Tensor input = inputFor(source);
    const Tensor units = makeTensor(input.rows, weights.gate.rows());
    const Tensor gates = weights.up.parts.empty() ? Tensor() : makeTensor(units.rows, units.width);
    multiplyInput(weights.gate, input, into(weights.up.parts.empty() ? units : gates));
    if (!weights.up.parts.empty() && input.rows > 0) {
        // Tiles may round their inputs first.
        if (input.rows <= mostThinTokens)
            queue_.overlapNext();
        multiplyInput(weights.up, input, into(units));
    }
    gate(weights.activation, gates, units);
    multiply(weights.down, {units}, target);
}

void VulkanDevice::computeLogits(const Linear& linear, const Source& source, const LogitOptions& options,
                                 std::span<float> logits) {
    const Scope scope(*this);
    const std::span<const Token> groups = options.groups;
    const Tensor made = groups.empty() ? product(linear, source) : multiplyGroups(linear, inputFor(source), groups);
    if (options.scale != 1 || options.softCap > 0)
        change(static_cast<int>(NumberChange::Capped), made, {}, {options.scale, options.softCap});
    if (groups.empty()) {
        read(made, logits);
        return;
    }
    std::vector<float> some(made.rows * made.width);
    read(made, some);
    std::ranges::fill(logits, -std::numeric_limits<float>::infinity());
    for (std::size_t job = 0; job < made.rows; ++job) {
        const std::size_t first = groups[job % groups.size()];
        std::copy_n(&some[job * made.width], std::min(made.width, linear.rows() - first),
                    &logits[job / groups.size() * linear.rows() + first]);
    }
}

/// To the shader, each group is an expert that every token has chosen.
Tensor VulkanDevice::multiplyGroups(const Linear& linear, const Tensor& input, std::span<const Token> groups) {
    const Matrix& matrix = linear.parts.front();
    const PlacedMatrix& placed = placedOf(matrix);
    std::vector<MatrixEntry> entries;
    std::vector<float> indices;
    for (const Token first : groups) {
        const PlacedMatrix::Piece& piece = placed.pieceOf(first);
        indices.push_back(static_cast<float>(entries.size()));
        entries.push_back({piece.address + (first - piece.rows.begin) * placed.rowBytes,
                           linear.bias.empty() ? 0 : addressOf(linear.bias) + first * sizeof(float)});
    }
    const Tensor result = makeTensor(input.rows * groups.size(), LogitOptions::groupTokens);
    dispatchProduct(matrix, result.width, ProductKind::Experts, Shader::ThinProduct, result.rows, 1,
                    {.matrices = sendTable(std::as_bytes(std::span(entries))),
                     .inputs = addressOf(input),
                     .outputs = addressOf(result),
                     .choices = sendTable(std::as_bytes(std::span(indices))),
                     .inputStride = input.stride / 4,
                     .outputStride = result.stride,
                     .chosen = groups.size(),
                     .jobsForInput = groups.size()});
    return result;
}

Address VulkanDevice::sendTable(std::span<const std::byte> bytes) {
    const Address room = addressOf(makeTensor(1, bytes.size() / sizeof(float)));
    queue_.send(bytes, {room, bytes.size()});
    return room;
}

} // namespace parlor::vulkan
