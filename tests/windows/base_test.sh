#!/bin/bash
# base_test.sh HEADERS: engine/base compiles for Windows without a warning, and its folder there lacks no function.
set -euo pipefail
# shellcheck source=tests/packaging/checks.sh
source "$(dirname -- "$0")/../packaging/checks.sh"

compiler=x86_64-w64-mingw32-g++-posix
command -v $compiler >/dev/null || exit 77
cd "$project"
printf '#include "%s"\n' engine/base/{,system/,system/windows/}*.cpp >"$scratch/base.cpp"
$compiler -std=c++20 -Wall -Wextra -Wshadow -Werror -I. -isystem "$1" -DFMT_HEADER_ONLY -Wa,-mbig-obj \
    "$scratch/base.cpp" -c -o "$scratch/base.o"
$compiler -shared "$scratch/base.o" -ldxgi -lsynchronization -o "$scratch/base.dll"
