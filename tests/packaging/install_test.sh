#!/bin/bash
# install_test.sh BUILD: the programs install to any prefix, with a valid entry, metadata and a whole manual.
set -euo pipefail
# shellcheck source=tests/packaging/checks.sh
source "$(dirname -- "$0")/checks.sh"

# An empty or relative entry in a RUNPATH would have libraries loaded from whichever folder a program is started in.
mkdir "$scratch/downloads"
for library in libQt6Core.so.6 libstdc++.so.6; do
    echo "not a library" >"$scratch/downloads/$library"
done
for program in parlor parlor-cli; do
    (cd "$scratch/downloads" && "$1/bin/$program" --version) || fail "$program loads libraries from the current folder"
done

prefix="$scratch/my prefix"
(cd "$scratch" && cmake --install "$1" --component app --prefix "my prefix")
export XDG_DATA_DIRS=$prefix/share:/usr/share

entry=$prefix/share/applications/parlor.desktop
[[ -z $(desktop-file-validate "$entry") ]] || fail "$(desktop-file-validate "$entry")"
expect_in "$(<"$entry")" "Exec=\"$prefix/bin/parlor\" %f"
echo weights >"$scratch/model.gguf"
expect_in "$(gio info --attributes standard::content-type "$scratch/model.gguf")" application/x-gguf
expect_in "$(gio mime application/x-gguf)" parlor.desktop

for script in bash-completion/completions/parlor-cli zsh/site-functions/_parlor-cli \
    fish/vendor_completions.d/parlor-cli.fish; do
    expect_in "$(<"$prefix/share/$script")" __complete
done

# Newer validators warn that the project names no home page, so only errors count.
report=$(appstreamcli validate --no-net "$prefix"/share/metainfo/*.xml) || expect_in "$report" url-homepage-missing
expect_not_in "$report" "E: "

# shellcheck disable=SC2016 # The backquotes are Markdown's.
links=$(grep -roP --include='*.md' '`[^`]*`(*SKIP)(*FAIL)|\]\(\K[^#):]+(?=[#)])' "$prefix/share/doc/parlor")
while IFS=: read -r page target; do
    [[ -e ${page%/*}/$target ]] || fail "$page links to $target, which is not installed"
done <<<"$links"

# Neither program needs a display to describe itself.
unset DISPLAY WAYLAND_DISPLAY QT_QPA_PLATFORM
for program in parlor parlor-cli; do
    [[ $("$prefix/bin/$program" --version) == "$program $PARLOR_VERSION" ]] || fail "$program has another version"
done

# expect_documented PROGRAM [COMMAND]: the manual has each option that the help lists.
expect_documented() {
    local manual options option
    manual=$(sed -e 's/\\f[BIR]//g' -e 's/\\-/-/g' "$prefix/share/man/man1/$1.1")
    options=$("$prefix/bin/$1" "${@:2}" --help | grep -oE -- '(^ +|, ?)--?[a-z][a-z-]*' | tr -d ' ,')
    for option in "${@:2}" $options; do
        grep -qE -- "(^| )$option([ ,.]|$)" <<<"$manual" || fail "packaging/man/$1.1 lacks $option"
    done
}

expect_documented parlor
expect_documented parlor-cli
commands=$("$prefix/bin/parlor-cli" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')
expect_in "$commands" generate
for command in $commands; do
    expect_documented parlor-cli "$command"
done
