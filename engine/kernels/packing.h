#pragma once

#include "engine/kernels/matrix.h"

/// Packing interleaves the rows of a quantised matrix, so that one vector load fetches the same field of a row for
/// each lane. No bit changes: each 4-byte word of a block (and the one shorter field that some have)
/// simply lies beside that of the following rows. With four rows a panel, Q4_0 becomes
///
///     file:    row 0   s0 a0 b0 c0 d0 | next block ...          s: the 2-byte scale
///              row 1   s1 a1 b1 c1 d1 | ...                     a to d: words of 8 codes
///     packed:  s0 s1 s2 s3  a0 a1 a2 a3  b0 b1 b2 b3  c0 c1 c2 c3  d0 d1 d2 d3 | next block ...
///
/// So the field at offset n of a block is at n × panelRows of the packed block. Zero rows fill the last panel.
namespace parlor {

std::size_t packedBytes(const Matrix& matrix, std::size_t panelRows);

/// Returns the view of `packed`, which has room for packedBytes().
Matrix pack(const Matrix& matrix, std::size_t panelRows, std::byte* packed);

} // namespace parlor
