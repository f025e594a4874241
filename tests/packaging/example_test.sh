#!/bin/bash
# example_test.sh BUILD: docs/example builds against the installed engine alone, and answers as parlor-cli does.
set -euo pipefail
# shellcheck source=tests/packaging/checks.sh
source "$(dirname -- "$0")/checks.sh"

cmake --install "$1" --component engine --prefix "$scratch/first"
prefix="$scratch/moved prefix"
mv "$scratch/first" "$prefix"
! grep -rF -e "$project" -e "$scratch" --include='*.cmake' "$prefix" || fail "the package names a path of its build"

cp -R "$project/docs/example" "$scratch"
# No public header may need one that is not installed.
find "$prefix/include/parlor" -name '*.h' -printf '#include <%P>\n' >"$scratch/example/headers.cpp"
echo 'target_sources(ask PRIVATE headers.cpp)' >>"$scratch/example/CMakeLists.txt"
cmake -S "$scratch/example" -B "$scratch/build" -G Ninja -D CMAKE_PREFIX_PATH="$prefix"
cmake --build "$scratch/build"

model=$project/tests/reference/data/models/llama
echo '[{"role": "user", "content": "Why is the sky blue?"}]' |
    "$1/bin/parlor-cli" generate "$model" --messages - --temperature 0 --max-tokens 60 >"$scratch/expected"
[[ $(wc -c <"$scratch/expected") -gt 60 ]] || fail "parlor-cli said too little to compare"
# parlor-cli ends its output with a newline.
{ "$scratch/build/ask" "$model" && echo; } | cmp - "$scratch/expected"
