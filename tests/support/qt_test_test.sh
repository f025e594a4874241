#!/bin/bash
# qt_test_test.sh COMMAND...: what ctest is told of outcomes_sample, whose functions pass, skip, fail and quit.
set -euo pipefail
here=$(dirname -- "$0")
program=("$@")

expect() {
    local status=0
    output=$("$here/qt_test.sh" "${@:2}") || status=$?
    [[ $status == "$1" ]] || { echo "FAIL: ${*:2} gave $status, and not $1: $output" && exit 1; }
}

expect 0 run "${program[@]}" passes
expect 77 run "${program[@]}" passes skips
expect 1 run "${program[@]}" skipsOneRowAndFailsAnother
expect 1 run "${program[@]}" skipsAndQuits:quitting

expect 0 skippable "$here/outcomes_sample.cpp"
[[ $output == $'skips\nskipsOneRowAndFailsAnother\nskipsAndQuits' ]]
expect 0 rest "$here/outcomes_sample.cpp" "${program[@]}"
[[ $output == *"::passes()"*"::passesToo()"* ]]
