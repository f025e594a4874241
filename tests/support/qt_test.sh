#!/bin/bash
# Qt Test ends with status 0 even if it has skipped. This gives ctest the truth.
#
#   qt_test.sh run COMMAND...          ends with 1 if anything failed, else with 77 if anything was skipped
#   qt_test.sh skippable SOURCE        lists the test functions that may skip, which ctest runs one by one
#   qt_test.sh rest SOURCE COMMAND...  runs the other functions
set -euo pipefail

run() {
    log=$(mktemp)
    trap 'rm -f "$log"' EXIT
    "$@" -o -,txt -o "$log,txt" || exit 1
    # A program may also end with 0 before its last function.
    grep -q '^Totals: ' "$log" || exit 1
    if grep -q '^SKIP  *:' "$log"; then
        exit 77
    fi
}

# A skip that this does not see, such as one in initTestCase, has all the rest reported as skipped.
skippable() {
    awk '
        /^[a-z}]/ { in_slots = $0 == "private slots:" }
        /^    void / { name = $2; sub(/\(.*/, "", name) }
        in_slots && /QSKIP\(|SKIP_(WITHOUT|ON)_/ && name !~ /^(init|initTestCase|.*_data)$/ && !seen[name]++ { print name }
    ' "$1"
}

rest() {
    local apart listed functions=()
    apart=$(skippable "$1")
    shift
    if [[ -n $apart ]]; then
        listed=$("$@" -functions | sed -n 's/()\r\?$//p' | grep -vxF "$apart") ||
            { echo "No function is left to run. If they all may skip, do so in initTestCase." && exit 1; }
        mapfile -t functions <<<"$listed"
    fi
    run "$@" "${functions[@]}"
}

"$@"
