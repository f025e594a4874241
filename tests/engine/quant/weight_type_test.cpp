#include "engine/formats/checkpoint.h"
#include "engine/quant/codebooks.h"
#include "engine/quant/half.h"
#include "tests/support/test_data.h"

#include <QTest>

#include <cmath>
#include <cstring>

using namespace parlor;
using namespace parlor::test;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// By IEEE 754's definition, with the infinity's exponent taken as an ordinary one.
float magnitudeOfHalf(unsigned bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

} // namespace

class WeightTypeTest : public QObject {
    Q_OBJECT

private slots:
    void decodesAsTheGgufPackageDoes_data() {
        QTest::addColumn<QString>("name");
        for (const char* name :
             {"F32",   "F16",   "BF16",  "Q8_0",    "Q4_0",   "Q4_1",  "Q5_0",    "Q5_1", "Q4_K", "Q5_K",
              "Q6_K",  "Q2_K",  "Q3_K",  "IQ4_NL",  "IQ4_XS", "MXFP4", "NVFP4",   "Q1_0", "Q2_0", "TQ1_0",
              "TQ2_0", "IQ1_S", "IQ1_M", "IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S"})
            QTest::newRow(name) << name;
    }
    void decodesAsTheGgufPackageDoes() {
        QFETCH(QString, name);
        const StoredTensor& tensor = reference_.tensors.at(name.toStdString());
        QCOMPARE(QString::fromStdString(tensor.typeName), name);
        if (!tensor.type)
            QFAIL("The type is unknown");
        const std::vector<float> expected = floats(name.toStdString() + ".values");
        QCOMPARE(tensor.bytes.size(), rowBytes(*tensor.type, expected.size()));

        std::vector<std::byte> unaligned(tensor.bytes.size() + 1);
        std::ranges::copy(tensor.bytes, &unaligned[1]);
        std::vector<float> actual(expected.size());
        traits(*tensor.type).decode(&unaligned[1], actual.size(), actual.data());
        for (std::size_t i = 0; i < actual.size(); ++i)
            QVERIFY2(actual[i] == expected[i],
                     qPrintable(QString("%1: %2, not %3").arg(i).arg(actual[i]).arg(expected[i])));
    }

    void theCodeBooksAreTheGgufPackages() {
        for (const auto& [name, book] : {std::pair{"IQ1_S", bookOfIQ1},
                                         {"IQ2_XXS", bookOfIQ2_XXS},
                                         {"IQ2_XS", bookOfIQ2_XS},
                                         {"IQ2_S", bookOfIQ2_S},
                                         {"IQ3_XXS", bookOfIQ3_XXS},
                                         {"IQ3_S", bookOfIQ3_S}}) {
            const StoredTensor& tensor = reference_.tensors.at(name + std::string(".book"));
            QCOMPARE(tensor.shape, (std::vector{book.size, book.width}));
            std::vector<float> levels(book.size * book.width);
            traits(WeightType::F16).decode(tensor.bytes.data(), levels.size(), levels.data());
            for (std::size_t i = 0; i < levels.size(); ++i)
                QCOMPARE(book.levelAt(i / book.width, i % book.width), static_cast<int>(levels[i]));
        }
    }

    void encodesQ8_0AsTheGgufPackageDoes() {
        const std::vector<float> values = floats("encoder.input");
        std::vector<std::byte> blocks(rowBytes(WeightType::Q8_0, values.size()));
        traits(WeightType::Q8_0).encode(values.data(), values.size(), blocks.data());
        QVERIFY(std::ranges::equal(blocks, reference_.tensors.at("encoder.output").bytes));
    }

    void encodingKeepsANaN() {
        std::vector<float> values(32, 1);
        values[7] = NAN;
        std::vector<std::byte> block(rowBytes(WeightType::Q8_0, values.size()));
        traits(WeightType::Q8_0).encode(values.data(), values.size(), block.data());
        traits(WeightType::Q8_0).decode(block.data(), values.size(), values.data());
        QVERIFY(std::isnan(values[7]));
    }

    void everyHalfBecomesItsFloat() {
        for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
            const float value = toFloat(Half{static_cast<std::uint16_t>(bits)});
            const unsigned magnitude = bits & 0x7FFF;
            QCOMPARE(std::signbit(value), bits >= 0x8000);
            if (magnitude > 0x7C00)
                QVERIFY(std::isnan(value) && std::isnan(toFloat(toHalf(value))));
            else
                QVERIFY(std::abs(value) == (magnitude == 0x7C00 ? infinity : magnitudeOfHalf(bits)));
        }
    }

    void floatsRoundToTheNearestHalfAndTiesToEven() {
        for (const float sign : {1.0F, -1.0F}) {
            const auto rounded = [sign](float value) { return toHalf(sign * value).bits ^ (sign < 0 ? 0x8000U : 0); };
            for (unsigned bits = 0; bits < 0x7C00; ++bits) {
                const float tie = (magnitudeOfHalf(bits) + magnitudeOfHalf(bits + 1)) / 2;
                QCOMPARE(rounded(magnitudeOfHalf(bits)), bits);
                QCOMPARE(rounded(std::nextafter(tie, 0.0F)), bits);
                QCOMPARE(rounded(tie), bits + bits % 2);
                QCOMPARE(rounded(std::nextafter(tie, infinity)), bits + 1);
            }
            QCOMPARE(rounded(1e-40F), 0U);
            QCOMPARE(rounded(1e30F), 0x7C00U);
            QCOMPARE(rounded(infinity), 0x7C00U);
        }
    }

private:
    std::vector<float> floats(const std::string& name) const {
        const auto bytes = reference_.tensors.at(name).bytes;
        std::vector<float> values(bytes.size() / sizeof(float));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }

    Checkpoint reference_ = openCheckpoint(referenceData("weight_types.gguf"));
};

QTEST_GUILESS_MAIN(WeightTypeTest)
#include "weight_type_test.moc"
