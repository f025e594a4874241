#include "engine/model/loading/rope_config.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace parlor {
namespace {

constexpr double fullTurn = 2 * std::numbers::pi;

/// Reads the scalings. Some parameters may stand either among the others or at the top of the configuration.
class RopeReader {
public:
    RopeReader(const Config& config, std::string_view layerType)
        : config_(config), parameters_(ropeParameters(config, layerType)), theta_(eitherPlace("rope_theta", 10000)) {}

    /// `unscaled` is the type that "default" stands for.
    Rope read(std::size_t headWidth, const std::string& unscaled = "default") const {
        const std::string_view typeKey = parameters_.has("rope_type") ? "rope_type" : "type";
        const std::string named = parameters_.text(typeKey, "default");
        const std::string& type = named == "default" ? unscaled : named;
        const auto share = eitherPlace("partial_rotary_factor", 1);
        const std::size_t rotated =
            config_.size("rope.dimension_count", static_cast<std::size_t>(std::clamp(share, 0.0, 2.0) * headWidth));
        if (rotated > headWidth || rotated % 2 != 0 || !(theta_ > 0))
            fail("{} cannot rotate {} of a head's {} dimensions with a RoPE base of {}.", config_.checkpoint().path,
                 rotated, headWidth, theta_);

        Rope rope = plainRope(theta_, type == "proportional" ? headWidth : rotated);
        if (config_.hasTensor("rope_factors_long.weight") || type == "longrope" || parameters_.has("long_factor"))
            scaleAsLongRope(rope);
        else if (type == "linear")
            divide(rope.frequencies, std::vector(rope.frequencies.size(), parameters_.number("factor")));
        else if (type == "llama3")
            scaleAsLlama3(rope);
        else if (type == "yarn")
            scaleAsYarn(rope);
        else if (type == "proportional")
            for (std::size_t pair = 0; pair < rope.frequencies.size(); ++pair)
                rope.frequencies[pair] *= pair < rotated / 2 ? 1 / parameters_.number("factor", 1) : 0;
        else if (type != "default" && type != "none")
            parameters_.refuse(typeKey, "a RoPE scaling that Parlor does not support");

        // GGUF stores what Llama 3's and the proportional scaling divide by.
        if (config_.hasTensor("rope_freqs.weight"))
            divide(rope.frequencies, tensor("rope_freqs.weight", rope.frequencies.size()));
        return rope;
    }

private:
    double eitherPlace(std::string_view name, double fallback) const {
        return parameters_.number(name, config_.number(name, fallback));
    }

    double originalContext() const {
        constexpr std::string_view name = "original_max_position_embeddings";
        return config_.number(name, parameters_.number(name, config_.number("max_position_embeddings")));
    }

    double stretch() const {
        return parameters_.number("factor", config_.number("max_position_embeddings") / originalContext());
    }

    std::vector<double> tensor(std::string_view name, std::size_t needed) const {
        const auto found = config_.checkpoint().tensors.find(name);
        if (!config_.hasTensor(name) || found->second.type != WeightType::F32)
            fail("{} has no F32 tensor {}, which the model needs.", config_.checkpoint().path, name);
        checkFactorCount(found->second.bytes.size() / sizeof(float), needed);
        std::vector<float> values(needed);
        traits(WeightType::F32).decode(found->second.bytes.data(), values.size(), values.data());
        return {values.begin(), values.end()};
    }

    void checkFactorCount(std::size_t count, std::size_t needed) const {
        if (count != needed)
            fail("{} has {} RoPE factors where its heads need {}.", config_.checkpoint().path, count, needed);
    }

    void divide(std::vector<double>& frequencies, const std::vector<double>& factors) const {
        checkFactorCount(factors.size(), frequencies.size());
        std::ranges::transform(frequencies, factors, frequencies.begin(), std::divides());
    }

    /// Pairs that turn often within the original context keep their speed, those that turn seldom are slowed by the
    /// whole factor, and those between are blended.
    void scaleAsLlama3(Rope& rope) const {
        const double few = parameters_.number("low_freq_factor");
        const double many = parameters_.number("high_freq_factor");
        for (double& frequency : rope.frequencies) {
            const double turns = originalContext() * frequency / fullTurn;
            const double kept = turns >= many ? 1 : std::max(0.0, (turns - few) / (many - few));
            frequency = std::lerp(frequency / parameters_.number("factor"), frequency, kept);
        }
    }

    /// As Llama 3, but blended along the pairs' index.
    void scaleAsYarn(Rope& rope) const {
        const auto pairs = static_cast<double>(rope.frequencies.size());
        const auto pairThatTurns = [&](double turns) {
            return pairs * std::log(originalContext() / (turns * fullTurn)) / std::log(theta_);
        };
        double first = pairThatTurns(parameters_.number("beta_fast", 32));
        double last = pairThatTurns(parameters_.number("beta_slow", 1));
        if (parameters_.flag("truncate", config_.flag("truncate", true))) {
            first = std::floor(first);
            last = std::ceil(last);
        }
        first = std::max(first, 0.0);
        last = std::min(last, 2 * pairs - 1);
        for (double pair = 0; double& frequency : rope.frequencies) {
            const double slowed = std::clamp((pair++ - first) / (last == first ? 0.001 : last - first), 0.0, 1.0);
            frequency = std::lerp(frequency, frequency / stretch(), slowed);
        }

        const double strength = parameters_.number("mscale", 0);
        const double sharedStrength = parameters_.number("mscale_all_dim", 0);
        const double gain = strength != 0 && sharedStrength != 0
                                ? yarnGain(stretch(), strength) / yarnGain(stretch(), sharedStrength)
                                : yarnGain(stretch());
        rope.gain = parameters_.number(config_.isGguf() ? "rope.scaling.yarn_attn_factor" : "attention_factor", gain);
    }

    void scaleAsLongRope(Rope& rope) const {
        const auto factors = [&](std::string_view name, std::string_view tensorName) {
            return config_.isGguf() ? tensor(tensorName, rope.frequencies.size())
                                    : parameters_.find<std::vector<double>>(name).value_or(std::vector<double>());
        };
        rope.longFrequencies = rope.frequencies;
        divide(rope.frequencies, factors("short_factor", "rope_factors_short.weight"));
        divide(rope.longFrequencies, factors("long_factor", "rope_factors_long.weight"));
        rope.shortContext = static_cast<std::size_t>(std::clamp(originalContext(), 0.0, 1e9));
        const double gain = stretch() > 1 ? std::sqrt(1 + std::log(stretch()) / std::log(originalContext())) : 1;
        rope.gain = parameters_.number(config_.isGguf() ? "rope.scaling.attn_factor" : "attention_factor", gain);
    }

    const Config& config_;
    Config parameters_;
    double theta_;
};

} // namespace

Rope gridRope(double theta, std::size_t headWidth, Rope::Axis first, Rope::Axis second) {
    const std::vector<double> ofAxis = plainRope(theta, headWidth / 4 * 2).frequencies;
    Rope rope{ofAxis};
    rope.frequencies.insert(rope.frequencies.end(), ofAxis.begin(), ofAxis.end());
    rope.axes.assign(ofAxis.size(), first);
    rope.axes.resize(rope.frequencies.size(), second);
    return rope;
}

void interleaveAxes(const Config& config, std::vector<std::int64_t> usualSections, Rope& rope) {
    const char* name = config.isGguf() ? "rope.dimension_sections" : "mrope_section";
    auto sections = ropeParameters(config).find<std::vector<std::int64_t>>(name).value_or(std::move(usualSections));
    sections.resize(3);
    rope.axes.assign(rope.frequencies.size(), Rope::Axis::None);
    for (std::size_t pair = 0; pair < rope.axes.size(); ++pair)
        if (pair % 3 > 0 && std::cmp_less(pair / 3, sections[pair % 3]))
            rope.axes[pair] = pair % 3 == 1 ? Rope::Axis::Row : Rope::Axis::Column;
}

Rope readRope(const Config& config, std::size_t headWidth, std::string_view layerType) {
    return RopeReader(config, layerType).read(headWidth);
}

Rope readProportionalRope(const Config& config, std::size_t headWidth, std::string_view layerType) {
    return RopeReader(config, layerType).read(headWidth, "proportional");
}

Rope readSlidingRope(const Config& config, std::size_t headWidth, double usualTheta) {
    return !config.isGguf() && config.section("rope_parameters").has("sliding_attention")
               ? readRope(config, headWidth, "sliding_attention")
               : plainRope(config.number("rope_local_base_freq", usualTheta), headWidth);
}

Rope plainRope(double theta, std::size_t dimensions) {
    Rope rope;
    for (std::size_t dimension = 0; dimension < dimensions; dimension += 2)
        rope.frequencies.push_back(std::pow(theta, -static_cast<double>(dimension) / static_cast<double>(dimensions)));
    return rope;
}

Config ropeParameters(const Config& config, std::string_view layerType) {
    const Config parameters = config.section(config.has("rope_scaling") ? "rope_scaling" : "rope_parameters");
    return parameters.has(layerType) ? parameters.section(layerType) : parameters;
}

double yarnGain(double factor, double strength) {
    return factor > 1 ? 1 + 0.1 * strength * std::log(factor) : 1;
}

} // namespace parlor
