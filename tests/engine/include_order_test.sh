#!/bin/bash
# A folder of engine/ includes only itself and the folders before it in engine/CMakeLists.txt, and never Qt.
set -euo pipefail

engine=$(dirname -- "$0")/../../engine
order=$(sed -n 's/^foreach(folder \(.*\))$/\1/p' "$engine/CMakeLists.txt")

# Prints each include that breaks the rule. One of the project's is spelt from the top, so that it can be checked.
violations() {
    (cd "$1" && grep -rnE --include='*.h' --include='*.cpp' '^\s*#\s*include' .) | awk -v order="$order" '
        BEGIN { count = split(order, folders, " "); for (i = 1; i <= count; ++i) rank[folders[i]] = i }
        {
            split($0, from, "/")
            match($0, /["<][^">]+/)
            header = substr($0, RSTART + 1, RLENGTH - 1)
            split(header, to, "/")
            ours = substr($0, RSTART, 1) == "\"" || to[1] ~ /^(engine|app|tests)$/
            allowed = to[1] == "engine" && (to[2] in rank) && rank[to[2]] <= rank[from[2]] && header !~ /\.\./
            if (!(from[2] in rank) || header ~ /^Q/ || (ours && !allowed))
                print
        }'
}

# The check itself must catch each kind.
sample=$(mktemp -d)
trap 'rm -rf "$sample"' EXIT
mkdir "$sample/quant"
printf '#include %s\n' '"engine/base/a.h"' '"engine/quant/a.h"' '<vector>' \
    '"engine/text/a.h"' '<engine/text/a.h>' '"../text/a.h"' '"app/a.h"' '<QString>' >"$sample/quant/a.cpp"
[[ $(violations "$sample" | cut -d: -f2 | xargs) == "4 5 6 7 8" ]]

found=$(violations "$engine")
if [[ -n $found ]]; then
    printf 'These includes break the order of engine/ (%s):\n%s\n' "$order" "$found"
    exit 1
fi
