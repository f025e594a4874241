#pragma once

#include "engine/decode/schema/conjunction.h"

namespace parlor::schema {

/// Gives those of the values that a schema lists which fit its other keywords too.
using ListedValues = std::function<std::vector<const Json*>(const Conjunction&, std::span<const Json* const>)>;

/// Each value that fits a schema, once, if it allows only listed values, null, booleans and a range of integers. Empty
/// if it allows others, or more than Grammar::mostDistinct.
std::optional<std::vector<Json>> fewValuesOf(const Conjunction& schema, const ListedValues& fitting, Grammar& grammar);

} // namespace parlor::schema
