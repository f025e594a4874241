#include "engine/device/operands.h"

#include <cmath>

namespace parlor {

void writeAngles(const Rope& rope, const RotaryPosition& at, std::span<float> numbers) {
    const std::vector<double>& frequencies = rope.frequenciesFor(at.isLong);
    const std::size_t pairs = frequencies.size();
    for (std::size_t i = 0; i < pairs; ++i) {
        const Rope::Axis axis = rope.axes.empty() ? Rope::Axis::None : rope.axes[i];
        const std::size_t offset = axis == Rope::Axis::Row ? at.row : axis == Rope::Axis::Column ? at.column : 0;
        // In double precision, since positions keep growing as the ring turns.
        const double angle = static_cast<double>(at.position + offset) * frequencies[i];
        numbers[i] = static_cast<float>(rope.gain * std::cos(angle));
        numbers[pairs + i] = static_cast<float>(rope.gain * std::sin(angle));
    }
}

} // namespace parlor
