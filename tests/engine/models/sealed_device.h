#pragma once

#include "engine/device/device.h"

namespace parlor::test {

/// A second device, which shares no arithmetic with the CPU's: each operation is its definition, in doubles. What it
/// gives out for tensors and weights are small numbers and not addresses, so whoever reads through one crashes.
std::unique_ptr<Device> makeSealedDevice();

} // namespace parlor::test
