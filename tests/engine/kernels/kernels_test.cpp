#include "engine/base/arithmetic.h"
#include "engine/base/cpu.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/kernels/tuned_tables.h"
#include "engine/quant/half.h"
#include "tests/engine/kernels/plain_kernels.h"
#include "tests/engine/kernels/samples.h"

#include <QTest>
#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

using namespace parlor;
using namespace parlor::test;

Q_DECLARE_METATYPE(const Kernels*)

#define VERIFY_NEAR(actual, expected, tolerance)                                                                       \
    QVERIFY2(std::abs((actual) - (expected)) <= (tolerance),                                                           \
             fmt::format("{} is not within {} of {}", actual, tolerance, expected).c_str())

#define SKIP_WITHOUT_FEATURE(feature)                                                                                  \
    if (!cpuFeatures().feature)                                                                                        \
    QSKIP("This CPU lacks " #feature)

/// Stops at the first failure, and says which case it was.
#define VERIFY_CASE(check, ...)                                                                                        \
    do {                                                                                                               \
        check;                                                                                                         \
        if (QTest::currentTestFailed())                                                                                \
            QFAIL(fmt::format(__VA_ARGS__).c_str());                                                                   \
    } while (false)

namespace {

/// The relative error of one operation on floats. A sum of n products errs by at most n times this, of their
/// magnitudes.
constexpr double rounding = 0x1p-24;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// The most that a dot product errs by once its two sides, of these lengths, are rounded to 16-bit integers: each
/// number moves by half of 1/32767 of its side's length. Pieces with scales of their own err by less.
double shortsError(double leftSquares, double rightSquares, std::size_t depth) {
    const double moved = std::sqrt(depth) * 0.5 / 32767;
    return std::sqrt(leftSquares * rightSquares) * (2 * moved + moved * moved);
}

std::vector<const Kernels*> tablesOfThisCpu() {
    std::vector tables{&blasKernels(), &plainTable, avx2Kernels(), avxVnniKernels(), avx512Kernels(), neonKernels()};
#ifdef __x86_64__
    if (cpuFeatures().avx512Vnni && cpuFeatures().avx512Bf16)
        tables.push_back(avx512Kernels() == &avx512Table ? &avx512Bf16Table : &avx512Table);
#endif
    std::erase(tables, nullptr);
    return tables;
}

void addTables(bool tunedOnly = false) {
    QTest::addColumn<const Kernels*>("kernels");
    for (const Kernels* kernels : tablesOfThisCpu())
        if (!tunedOnly || kernels != &blasKernels())
            QTest::newRow(kernels->name) << kernels;
}

void addTablesAndTypes(bool quantizedOnly = false) {
    QTest::addColumn<const Kernels*>("kernels");
    QTest::addColumn<WeightType>("type");
    for (const Kernels* kernels : tablesOfThisCpu())
        for (std::size_t i = 0; i < weightTypeCount; ++i)
            if (const auto type = static_cast<WeightType>(i); !quantizedOnly || isQuantized(type))
                QTest::newRow(fmt::format("{}, {}", kernels->name, traits(type).name).c_str()) << kernels << type;
}

/// Rows of results, with guards around each that must stay as they are.
class Results {
public:
    Results(std::size_t rows, std::size_t width, bool accumulate, std::mt19937& random)
        : width_(width), accumulate_(accumulate), before_(randomFloats(random, guard + rows * (width + guard))) {
        for (std::size_t row = 0; row < rows && !accumulate; ++row)
            std::fill_n(&before_[index(row, 0)], width, NAN);
        after_ = before_;
    }

    Outputs outputs() { return {&after_[guard], width_ + guard, accumulate_}; }

    void checkSum(std::size_t row, std::size_t column, double sum, double magnitude, std::size_t roundings,
                  double inputsError = 0) const {
        const double start = accumulate_ ? before_[index(row, column)] : 0;
        VERIFY_NEAR(after_[index(row, column)], start + sum,
                    roundings * rounding * (magnitude + std::abs(start)) + inputsError);
    }

    void checkGuards() const {
        for (std::size_t start = 0; start < before_.size(); start += width_ + guard)
            QVERIFY(std::equal(&before_[start], &before_[start] + guard, &after_[start]));
    }

private:
    static constexpr std::size_t guard = 35;
    std::size_t index(std::size_t row, std::size_t column) const { return guard + row * (width_ + guard) + column; }

    std::size_t width_;
    bool accumulate_;
    std::vector<float> before_;
    std::vector<float> after_;
};

/// Activations in the form that a product wants.
class Converted {
public:
    Converted(const Kernels& kernels, InputForm form, std::span<const float> values, std::size_t columns)
        : form_(form), tokens_(values.size() / columns), stride_(bytesIn(form, columns) + gap),
          bytes_(tokens_ * stride_ - gap) {
        kernels.convert({reinterpret_cast<const std::byte*>(values.data()), columns * sizeof(float), tokens_}, columns,
                        form, {bytes_.data(), stride_, tokens_});
    }

    Inputs inputs() const { return {bytes_.data(), stride_, tokens_}; }

    template <typename T>
    const T* row(std::size_t token) const {
        return reinterpret_cast<const T*>(bytes_.data() + token * stride_);
    }

    double value(std::size_t token, std::size_t column) const {
        if (form_ != InputForm::Blocks)
            return form_ == InputForm::Floats ? row<float>(token)[column] : toFloat(row<BFloat16>(token)[column]);
        const InputBlock& block = row<InputBlock>(token)[column / InputBlock::size];
        return double{block.scale} * block.codes[column % InputBlock::size];
    }

private:
    static constexpr std::size_t gap = 12;

    InputForm form_;
    std::size_t tokens_;
    std::size_t stride_;
    Fenced bytes_;
};

std::size_t packedBytes(const Kernels& kernels, const Matrix& matrix) {
    return roundUp(matrix.rows, std::max<std::size_t>(kernels.panelRows, 1)) * rowBytes(matrix.type, matrix.columns);
}

Matrix pack(const Kernels& kernels, const Matrix& matrix, std::byte* packed) {
    kernels.pack(matrix, packed);
    return {matrix.type, matrix.rows, matrix.columns, packed, true};
}

struct ProductCase {
    std::size_t rows;
    std::size_t columns;
    std::size_t tokens;
    bool packed = false;
    bool accumulate = false;
    bool unaligned = false;
    std::size_t chosenFor = tokens; ///< The batch that picks the product, as the usual one does for all experts.
    std::optional<std::byte> codes = std::nullopt; ///< All alike, and then with activations at their limits.
};

class ProductChecker {
public:
    ProductChecker(const Kernels& kernels, WeightType type) : kernels_(kernels), type_(type), blocks_(type) {}

    void check(const ProductCase& c) {
        VERIFY_CASE(multiplyAndCompare(c), "{} by {}, {} tokens, packed {}, accumulate {}, unaligned {}, codes {}",
                    c.rows, c.columns, c.tokens, c.packed, c.accumulate, c.unaligned,
                    c.codes ? std::to_integer<int>(*c.codes) : -1);
    }

private:
    std::vector<float> activations(const ProductCase& c) {
        std::vector<float> values = randomFloats(random_, c.tokens * c.columns);
        // Tokens are all positive, all negative, and mixed, in turn.
        for (std::size_t i = 0; i < values.size() && c.codes; ++i)
            values[i] = std::array{1.0F, -1.0F, std::copysign(1.0F, values[i])}[i / c.columns % 3];
        return values;
    }

    void multiplyAndCompare(const ProductCase& c) {
        const std::size_t size = c.rows * rowBytes(type_, c.columns);
        const Fenced stored(size, c.unaligned ? 1 : 0);
        blocks_.fill({stored.data(), size}, c.codes);
        std::vector<float> weights(c.rows * c.columns);
        traits(type_).decode(stored.data(), weights.size(), weights.data());

        Matrix matrix{type_, c.rows, c.columns, stored.data()};
        const Fenced packed(packedBytes(kernels_, matrix));
        if (c.packed && isQuantized(type_) && kernels_.pack != nullptr)
            matrix = pack(kernels_, matrix, packed.data());

        const Product product = kernels_.productFor(matrix, c.chosenFor);
        QVERIFY(product.taskRows % 32 == 0 && product.taskRows <= maxTaskRows);
        const std::vector<float> values = activations(c);
        const Converted input(kernels_, product.form, values, c.columns);
        Results results(c.tokens, c.rows, c.accumulate, random_);
        product.multiply(matrix, input.inputs(), results.outputs(), Fenced(productScratchBytes(c.columns)).data());

        // Integer sums are exact, so blocks round only twice for each group of 16. But they sum a weight's scaled code
        // and its offset apart, and those two may together have three times the magnitude of the largest weight.
        const bool inBlocks = product.form == InputForm::Blocks;
        const std::size_t roundings = inBlocks ? c.columns / 8 + 6 : c.columns + 2;
        const bool inShorts = product.form == InputForm::Shorts;
        for (std::size_t i = 0; i < c.tokens * c.rows && !QTest::currentTestFailed(); ++i) {
            double sum = 0;
            double weightSquares = 0;
            double valueSquares = 0;
            double magnitude = 0;
            for (std::size_t column = 0; column < c.columns; ++column) {
                const double weight = weights[i % c.rows * c.columns + column];
                const double value =
                    inShorts ? values[i / c.rows * c.columns + column] : input.value(i / c.rows, column);
                sum += weight * value;
                weightSquares += weight * weight;
                valueSquares += value * value;
                magnitude += std::abs((inBlocks ? 3 * BlockSource::largestWeight : weight) * value);
            }
            results.checkSum(i / c.rows, i % c.rows, sum, magnitude, roundings,
                             inShorts ? shortsError(weightSquares, valueSquares, std::min<std::size_t>(c.columns, 512))
                                      : 0);
        }
        results.checkGuards();
    }

    const Kernels& kernels_;
    WeightType type_;
    BlockSource blocks_;
    std::mt19937 random_;
};

enum class RightLayout { Rows, Pages, Transposed };

void checkTile(const Kernels& kernels, TileProduct tile, RightLayout layout, bool accumulate, std::mt19937& random) {
    tile.leftStride = tile.depth + 3;
    tile.rightIsTransposed = layout == RightLayout::Transposed;
    tile.rightStride = tile.rightIsTransposed ? tile.depth : layout == RightLayout::Pages ? 64 : tile.columns + 16;
    const auto indexOf = [&](std::size_t k, std::size_t column) {
        const std::size_t page = column / tile.rightStride;
        return tile.rightIsTransposed ? column * tile.depth + k
                                      : (page * tile.depth + k) * tile.rightStride + column % tile.rightStride;
    };
    const std::vector<float> left = randomFloats(random, tile.rows * tile.leftStride);
    std::vector<float> right =
        randomFloats(random, tile.depth * roundUp(tile.columns, tile.rightIsTransposed ? 1 : tile.rightStride));
    const Fenced stored(rowBytes(tile.rightType, right.size()));
    traits(tile.rightType).encode(right.data(), right.size(), stored.data());
    traits(tile.rightType).decode(stored.data(), right.size(), right.data());

    Results results(tile.rows, tile.columns, accumulate, random);
    tile.left = left.data();
    tile.right = stored.data();
    tile.outputs = results.outputs();
    kernels.multiplyTile(tile, Fenced(leastScratchBytes + right.size() * sizeof(float)).data());
    const bool isTuned = &kernels != &blasKernels();
    const bool inShorts = isTuned && tile.rightType != WeightType::F32 && tile.rows >= 24;
    if (isTuned && tile.rightType == WeightType::Q8_0)
        for (float& number : right)
            number = toFloat(toHalf(number));
    for (std::size_t i = 0; i < tile.rows * tile.columns && !QTest::currentTestFailed(); ++i) {
        double sum = 0;
        double magnitude = 0;
        double leftSquares = 0;
        double rightSquares = 0;
        for (std::size_t k = 0; k < tile.depth; ++k) {
            const double a = left[i / tile.columns * tile.leftStride + k];
            const double b = right[indexOf(k, i % tile.columns)];
            sum += a * b;
            magnitude += std::abs(a * b);
            leftSquares += a * a;
            rightSquares += b * b;
        }
        results.checkSum(i / tile.columns, i % tile.columns, sum, magnitude, tile.depth + (inShorts ? 12 : 2),
                         inShorts ? shortsError(leftSquares, rightSquares, tile.depth) : 0);
    }
    results.checkGuards();
}

void checkBlock(const InputBlock& block, std::span<const float> values, bool sumsInShorts) {
    const double largest = std::abs(std::ranges::max(values, {}, [](float value) { return std::abs(value); }));
    VERIFY_NEAR(block.scale, largest / 127, 2 * rounding * largest / 127);
    std::array<int, 2> sums{};
    for (std::size_t i = 0; i < InputBlock::size; ++i) {
        QVERIFY(block.codes[i] != -128);
        VERIFY_NEAR(block.codes[i], largest > 0 ? values[i] / largest * 127 : 0, 0.5 + 2 * rounding * 127);
        sums[i / 16] += block.codes[i];
    }
    const auto negated = [&](std::size_t first, std::size_t end) {
        std::array<int, 2> pairs{};
        for (std::size_t i = first; i < end; ++i)
            pairs[i % 4 / 2] -= block.codes[i];
        return sumsInShorts ? (pairs[0] & 0xFFFF) | pairs[1] << 16 : pairs[0] + pairs[1];
    };
    QCOMPARE(block.negatedHalves[0], negated(0, 16));
    QCOMPARE(block.negatedHalves[1], negated(16, 32));
    QCOMPARE(block.negatedSum, negated(0, 32));
    QCOMPARE(block.firstHalfTotal, block.scale * static_cast<float>(sums[0]));
    QCOMPARE(block.total, block.scale * static_cast<float>(sums[0] + sums[1]));
}

/// Each activation lets a share of something through: that share, and the whole.
std::pair<double, double> gateFormula(Activation activation, double x, double up) {
    const auto sigmoid = [](double logit) { return 1 / (1 + std::exp(-logit)); };
    if (activation == Activation::Gelu)
        return {(1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2, x * up};
    if (activation == Activation::ExactGelu)
        return {(1 + std::erf(x / std::numbers::sqrt2)) / 2, x * up};
    if (activation == Activation::ClampedSilu)
        return {sigmoid(1.702 * std::min(x, 7.0)), std::min(x, 7.0) * (std::clamp(up, -7.0, 7.0) + 1)};
    if (activation == Activation::SquaredRelu)
        return {x > 0 ? 1 : 0, x * x * up};
    return {sigmoid(x), activation == Activation::Silu ? x * up : up};
}

void checkGate(const Kernels& kernels, Activation activation, std::span<const float> inputs, bool withUps,
               std::mt19937& random) {
    const Fenced gates(inputs.size_bytes());
    const Fenced ups(inputs.size_bytes());
    std::ranges::copy(inputs, gates.data<float>());
    std::ranges::copy(randomFloats(random, inputs.size(), 10), ups.data<float>());
    kernels.gate(activation, gates.data<float>(), withUps ? ups.data<float>() : nullptr, inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto [share, whole] = gateFormula(activation, inputs[i], withUps ? ups.data<float>()[i] : 1);
        // Four operations, and the exponential's eight roundings, of which the share takes a quarter at most.
        VERIFY_NEAR(gates.data<float>()[i], share * whole, 6 * rounding * std::abs(whole));
    }
}

} // namespace

class KernelsTest : public QObject {
    Q_OBJECT

private slots:
    // The other tests run the tables that this CPU can. These tell ctest which were left out.
    void avx2IsTested() {
        SKIP_WITHOUT_FEATURE(avx2);
        QCOMPARE(std::ranges::count(tablesOfThisCpu(), avx2Kernels()), 1);
    }
    void avxVnniIsTested() {
        SKIP_WITHOUT_FEATURE(avxVnni);
        QCOMPARE(std::ranges::count(tablesOfThisCpu(), avxVnniKernels()), 1);
    }
    void avx512IsTested() {
        SKIP_WITHOUT_FEATURE(avx512Vnni);
        QCOMPARE(std::ranges::count(tablesOfThisCpu(), avx512Kernels()), 1);
    }
    void avx512IsTestedWithAndWithoutBFloat16() {
        SKIP_WITHOUT_FEATURE(avx512Vnni);
        SKIP_WITHOUT_FEATURE(avx512Bf16);
        const auto isAvx512 = [](const Kernels* table) { return std::string_view(table->name).starts_with("AVX-512"); };
        QCOMPARE(std::ranges::count_if(tablesOfThisCpu(), isAvx512), 2);
    }

    void productsEqualADoubleSum_data() { addTablesAndTypes(); }
    void productsEqualADoubleSum() {
        QFETCH(const Kernels*, kernels);
        QFETCH(WeightType, type);
        ProductChecker checker(*kernels, type);
        const std::size_t block = traits(type).blockSize;
        constexpr std::array<std::size_t, 11> rows{1, 3, 7, 9, 15, 16, 17, 31, 32, 33, 70};
        const auto columns = block == 1 ? std::array<std::size_t, 5>{1, 23, 32, 96, 113}
                                        : std::array{block, 2 * block, 3 * block, block, 5 * block};
        // Batches up to 18 leave every remainder of every tile, on both sides of the change to long batches.
        std::size_t turn = 0;
        for (std::size_t tokens = 1; tokens <= 18; ++tokens)
            for (std::size_t flags = 0; flags < 4 && !QTest::currentTestFailed(); ++flags, ++turn)
                checker.check({.rows = rows[turn % rows.size()],
                               .columns = columns[turn % columns.size()],
                               .tokens = tokens,
                               .packed = flags % 2 == 1,
                               .accumulate = flags / 2 == 1,
                               .unaligned = turn % 3 == 0});
        // Past one of OpenBLAS's panels in each direction, and wide enough to need the scratch that grows.
        checker.check({.rows = 259, .columns = 1024, .tokens = 1, .unaligned = true});
        checker.check({.rows = 259, .columns = 1024, .tokens = 9, .packed = true, .accumulate = true});
        checker.check({.rows = 2, .columns = 28672, .tokens = 9});
        checker.check({.rows = 35, .columns = 256, .tokens = 67, .packed = true});
        // In 16-bit integers, where a table uses them: past a piece's columns, and with many tokens.
        checker.check({.rows = 19, .columns = block == 1 ? 659 : 768 + block, .tokens = 49, .accumulate = true});
        // A small remainder joins the last piece.
        checker.check({.rows = 67, .columns = 512 + std::max<std::size_t>(block, 64), .tokens = 51, .packed = true});
        checker.check({.rows = 3, .columns = 768, .tokens = 515, .packed = true});
        checker.check({.rows = 33, .columns = 256, .tokens = 1, .packed = true, .chosenFor = 48});
        checker.check({.rows = 33, .columns = 256, .tokens = 41, .packed = true, .chosenFor = 1});
    }

    void integerSumsDoNotSaturate_data() { addTablesAndTypes(true); }
    void integerSumsDoNotSaturate() {
        QFETCH(const Kernels*, kernels);
        QFETCH(WeightType, type);
        ProductChecker checker(*kernels, type);
        // The limits of unsigned codes, of signed bytes, and of nibbles that have a sign.
        for (const int codes : {0x00, 0xFF, 0x7F, 0x80, 0x77, 0x88})
            for (const std::size_t tokens : {3, 17, 48})
                checker.check({.rows = 33, .columns = 256, .tokens = tokens, .codes = std::byte(codes)});
    }

    void activationsBecomeBlocks_data() { addTables(true); }
    void activationsBecomeBlocks() {
        QFETCH(const Kernels*, kernels);
        std::vector<float> values;
        for (const float limit : {1e-20F, 1e-3F, 1.0F, 65504.0F, 1e30F})
            std::ranges::copy(randomFloats(random_, 96, limit), std::back_inserter(values));
        // Halves at opposite limits would carry into each other's sums.
        for (const float first : {-3.0F, 0.0F, 3.0F})
            for (const float second : {-3.0F, 0.0F, 3.0F}) {
                values.insert(values.end(), 16, first);
                values.insert(values.end(), 16, second);
            }
        const Converted converted(*kernels, InputForm::Blocks, values, 96);
        for (std::size_t i = 0; i < values.size() / 32; ++i)
            VERIFY_CASE(
                checkBlock(converted.row<InputBlock>(i / 3)[i % 3], {&values[32 * i], 32}, kernels == avx2Kernels()),
                "Block {}", i);

        for (const float bad : {NAN, -NAN, infinity}) {
            values[21] = bad;
            QVERIFY(!std::isfinite(Converted(*kernels, InputForm::Blocks, values, 96).value(0, 0)));
        }
    }

    void activationsBecomeBFloat16_data() { addTables(true); }
    void activationsBecomeBFloat16() {
        QFETCH(const Kernels*, kernels);
        std::vector<float> values = randomFloats(random_, 640, 100);
        std::ranges::copy(std::array{1 + 0x1p-8F, 1 + 0x3p-8F, -1 - 0x1p-8F, 2 - 0x1p-9F, 0.0F}, values.begin());
        const std::array nans{0x7FC00000U, 0xFFFFFFFFU, 0x7FFFE000U, 0x7F800001U};
        std::ranges::transform(nans, values.rbegin(), [](std::uint32_t bits) { return std::bit_cast<float>(bits); });
        const Converted converted(*kernels, InputForm::BFloat16, values, 64);
        for (std::size_t i = 0; i < values.size(); ++i) {
            int exponent = 0;
            const double eightBits = std::nearbyint(std::frexp(values[i], &exponent) * 256);
            QCOMPARE(converted.value(i / 64, i % 64), std::ldexp(eightBits, exponent - 8));
        }
    }

    void floatsAreCopied_data() { addTables(); }
    void floatsAreCopied() {
        QFETCH(const Kernels*, kernels);
        const std::vector<float> values = randomFloats(random_, 3 * 23);
        const Converted converted(*kernels, InputForm::Floats, values, 23);
        for (std::size_t i = 0; i < values.size(); ++i)
            QVERIFY(converted.value(i / 23, i % 23) == values[i]);
    }

    void halvesRoundAlike_data() { addTables(); }
    void halvesRoundAlike() {
        QFETCH(const Kernels*, kernels);
        std::vector<float> values{infinity, -1e9F, 65520};
        for (std::uint16_t bits = 0; bits < 0x7BFF; ++bits) {
            const float tie = (toFloat(Half{bits}) + toFloat(Half{static_cast<std::uint16_t>(bits + 1)})) / 2;
            values.insert(values.end(), {tie, -std::nextafter(tie, 0.0F), std::nextafter(tie, infinity)});
        }
        for (const std::size_t count : {std::size_t{1}, std::size_t{23}, values.size()}) {
            const Fenced halves(2 * count);
            kernels->encodeHalves(values.data(), count, halves.data());
            for (std::size_t i = 0; i < count; ++i)
                QCOMPARE(halves.data<Half>()[i].bits, toHalf(values[i]).bits);
        }
    }

    void attentionTilesEqualADoubleSum_data() { addTables(); }
    void attentionTilesEqualADoubleSum() {
        QFETCH(const Kernels*, kernels);
        TileProduct tile{};
        std::size_t turn = 0;
        // Every remainder of a tile, in floats and then in 16-bit integers.
        for (tile.rows = 1; tile.rows <= 30; tile.rows += tile.rows == 13 ? 10 : 1)
            for (const WeightType type : {WeightType::F16, WeightType::F32})
                for (const auto layout : {RightLayout::Rows, RightLayout::Pages, RightLayout::Transposed})
                    for (const bool accumulate : {false, true}) {
                        tile.rightType = type;
                        tile.depth = std::array{1, 7, 64, 80, 19, 32, 131}[++turn % 7];
                        tile.columns = std::array{16, 48, 64, 80, 144}[turn % 5];
                        VERIFY_CASE(checkTile(*kernels, tile, layout, accumulate, random_),
                                    "{} by {} by {}, {}, layout {}, accumulate {}", tile.rows, tile.depth, tile.columns,
                                    traits(type).name, static_cast<int>(layout), accumulate);
                    }
    }

    void attentionTilesReadQ8_0_data() { addTables(); }
    void attentionTilesReadQ8_0() {
        QFETCH(const Kernels*, kernels);
        TileProduct tile{};
        tile.rightType = WeightType::Q8_0;
        tile.depth = 96;
        tile.columns = 80;
        for (const std::size_t rows : {2, 25})
            for (const auto layout : {RightLayout::Rows, RightLayout::Transposed}) {
                tile.rows = rows;
                VERIFY_CASE(checkTile(*kernels, tile, layout, false, random_), "{} rows, layout {}", rows,
                            static_cast<int>(layout));
            }
    }

    /// A weight of the softmax may be anything from 1 down to nothing, and a key may be all zeros or one large number.
    void attentionTilesTakeExtremeRows_data() { addTables(); }
    void attentionTilesTakeExtremeRows() {
        QFETCH(const Kernels*, kernels);
        constexpr std::size_t size = 32;
        std::vector<float> left(size * size);
        std::vector<Half> right(size * size);
        std::fill_n(&left[size], size, 1e-34F);
        left[2 * size + 5] = -1e15F;
        left[3 * size] = NAN;
        right[5 * size + 1] = toHalf(-65504);
        std::vector<float> results(size * size);
        kernels->multiplyTile({left.data(),
                               size,
                               reinterpret_cast<const std::byte*>(right.data()),
                               size,
                               WeightType::F16,
                               size,
                               size,
                               size,
                               {results.data(), size}},
                              Fenced(productScratchBytes(0)).data());
        VERIFY_NEAR(results[2 * size + 1], 65504e15, 65504e15 * 12 * rounding);
        QVERIFY(std::isnan(results[3 * size + 1]));
        for (const std::size_t empty : {std::size_t{0}, std::size_t{1}, size, size + 1, 2 * size})
            VERIFY_NEAR(results[empty], 0, 1e-28);
    }

    void rowOperationsEqualTheirFormulas_data() { addTables(); }
    void rowOperationsEqualTheirFormulas() {
        QFETCH(const Kernels*, kernels);
        for (const std::size_t count : {1, 16, 23, 64, 211}) {
            const std::vector<float> values = randomFloats(random_, count);
            const std::vector<float> weights = randomFloats(random_, count);
            const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
            VERIFY_NEAR(kernels->sumOfSquares(values.data(), count), squares, (count + 1) * rounding * squares);
            for (const float* given : {weights.data(), static_cast<const float*>(nullptr)})
                for (const bool accumulate : {false, true}) {
                    Results results(1, count, accumulate, random_);
                    kernels->scale(values.data(), count, -1.5F, given, results.outputs().data, accumulate);
                    for (std::size_t i = 0; i < count; ++i) {
                        const double expected = -1.5 * values[i] * (given != nullptr ? given[i] : 1);
                        results.checkSum(0, i, expected, std::abs(expected), 3);
                    }
                    results.checkGuards();
                }
        }
    }

    void softmaxWeightsEqualExp_data() { addTables(); }
    void softmaxWeightsEqualExp() {
        QFETCH(const Kernels*, kernels);
        for (const float spread : {1.0F, 20.0F, 100.0F, 1e30F})
            for (const float earlierPeak : {-infinity, 0.0F, 25.0F})
                for (const std::size_t count : {16, 48, 1024}) {
                    std::vector<float> scores = randomFloats(random_, count, spread);
                    scores[3] = scores[count - 1] = -infinity;
                    const Fenced weights(count * sizeof(float));
                    std::ranges::copy(scores, weights.data<float>());
                    float peak = earlierPeak;
                    const float total = kernels->exponentiate(weights.data<float>(), count, peak);
                    QVERIFY(peak == std::max(earlierPeak, std::ranges::max(scores)));
                    QVERIFY(weights.data<float>()[3] == 0);

                    // The series errs by up to three roundings and its evaluation by five, and it is cut off at e^−80.
                    double sum = 0;
                    for (std::size_t i = 0; i < count; ++i) {
                        const double expected = std::exp(double{scores[i] - peak});
                        VERIFY_NEAR(weights.data<float>()[i], expected, 8 * rounding * expected + std::exp(-80.0));
                        sum += weights.data<float>()[i];
                    }
                    VERIFY_NEAR(total, sum, count * rounding * sum);
                }
    }

    void gatesEqualTheirFormulas_data() { addTables(); }
    void gatesEqualTheirFormulas() {
        QFETCH(const Kernels*, kernels);
        for (const auto activation : {Activation::Silu, Activation::Gelu, Activation::Sigmoid, Activation::ClampedSilu,
                                      Activation::SquaredRelu, Activation::ExactGelu})
            // The square of the last must fit a float.
            for (const float spread :
                 {1e-6F, 1.0F, 10.0F, 200.0F, activation == Activation::SquaredRelu ? 1e17F : 1e20F})
                for (const std::size_t count : {1, 32, 307})
                    for (const bool withUps : {true, false})
                        VERIFY_CASE(
                            checkGate(*kernels, activation, randomFloats(random_, count, spread), withUps, random_),
                            "Activation {}, {} gates up to {}, ups {}", static_cast<int>(activation), count, spread,
                            withUps);
    }

    void packingKeepsEveryWeight_data() { addTables(true); }
    void packingKeepsEveryWeight() {
        QFETCH(const Kernels*, kernels);
        for (std::size_t i = 0; i < weightTypeCount; ++i) {
            const auto type = static_cast<WeightType>(i);
            if (!isQuantized(type))
                continue;
            std::vector<std::byte> bytes(69 * rowBytes(type, 768));
            BlockSource(type).fill(bytes);
            const Matrix stored{type, 69, 768, bytes.data()};
            const Fenced room(packedBytes(*kernels, stored));
            const Matrix lastPanels = sliceRows(pack(*kernels, stored, room.data()), 32, 37);
            for (std::size_t row = 32; row < stored.rows; ++row) {
                std::array<float, 768> expected{};
                std::array<float, 768> actual{};
                traits(type).decode(&bytes[row * rowBytes(type, 768)], expected.size(), expected.data());
                kernels->readRow(lastPanels, row - 32, actual.data());
                QVERIFY2(actual == expected, traits(type).name.data());
            }
        }
    }

    void openBlasGetsABetterCoreOnlyWhereItGuessedBadly() {
        const auto better = [](const CpuFeatures& cpu, std::string_view chosen) {
            return QString::fromStdString(openblas::betterCore(cpu, chosen).value_or("none"));
        };
        const CpuFeatures avx2{.avx2 = true};
        const CpuFeatures avx512{.avx2 = true, .avx512 = true};
        // Prescott is what OpenBLAS falls back to on a CPU newer than itself.
        QCOMPARE(better(avx512, "Prescott"), "SkylakeX");
        QCOMPARE(better(avx512, "Zen"), "SkylakeX");
        QCOMPARE(better(avx512, "SkylakeX"), "none");
        QCOMPARE(better(avx512, "Cooperlake"), "none");
        QCOMPARE(better(avx2, "Prescott"), "Haswell");
        QCOMPARE(better(avx2, "SkylakeX"), "Haswell");
        QCOMPARE(better(avx2, "Haswell"), "none");
        QCOMPARE(better(avx2, "Zen"), "none");
        QCOMPARE(better({}, "Prescott"), "none");
        QCOMPARE(better({}, "Sandybridge"), "none");
    }

private:
    std::mt19937 random_;
};

QTEST_GUILESS_MAIN(KernelsTest)
#include "kernels_test.moc"
