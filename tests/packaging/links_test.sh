#!/bin/bash
# links_test.sh: every relative link and picture in the manual leads to a file, and every anchor to a heading.
# shellcheck disable=SC2016 # The backticks are Markdown's.
set -euo pipefail
# shellcheck source=tests/packaging/checks.sh
source "$(dirname -- "$0")/checks.sh"
cd "$project"
shopt -s globstar

without_code_blocks() {
    sed '/^ *```/,/^ *```/d' "$1"
}

# Prints each heading's anchor as GitHub makes it.
anchors_of() {
    without_code_blocks "$1" | sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}'
}

links_of() {
    without_code_blocks "$1" | sed -E 's/`[^`]*`//g' | grep -oP '\]\(\K[^):]+(?=\))'
}

checked=0
broken=()
for page in README.md docs/**/*.md; do
    while IFS='#' read -r path anchor; do
        target=$page
        [[ -z $path ]] || target=$(dirname -- "$page")/$path
        if [[ ! -e $target ]]; then
            broken+=("$page: there is no $path")
        elif [[ -n $anchor ]] && ! grep -qxF -- "$anchor" <(anchors_of "$target"); then
            broken+=("$page: $target has no heading #$anchor")
        fi
        ((++checked))
    done < <(links_of "$page")
done

((checked > 0)) || fail "the manual has no links"
((${#broken[@]} == 0)) || fail "$(printf '\n%s' "${broken[@]}")"
echo "$checked links resolve."
