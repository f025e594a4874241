#!/bin/bash
# The desktop entry is valid, opens a .gguf file from any checkout, and can be removed.
set -euo pipefail
# shellcheck source=tests/packaging/checkout.sh
source "$(dirname -- "$0")/checkout.sh"

entry=$XDG_DATA_HOME/applications/parlor.desktop
model="$scratch/模型 #1 100%.GGUF"
echo weights >"$model"

for name in plain 'with space' '100% a=b %f é' $'quotes \'" $HOME `id` \\'; do
    checkout=$scratch/$name
    make_checkout "$checkout"
    expect_in "$("$checkout/packaging/desktop-entry" add 2>&1)" --uninstall
    [[ -z $("$checkout/packaging/desktop-entry" add 2>&1) ]] || fail "the entry was added twice"
    [[ -z $(desktop-file-validate "$entry") ]] || fail "$(desktop-file-validate "$entry")"
    cmp "$checkout/resources/icons/parlor.svg" "$XDG_DATA_HOME/icons/hicolor/scalable/apps/parlor.svg"
    expect_in "$(gio info --attributes standard::content-type "$model")" application/x-gguf
    expect_in "$(gio mime application/x-gguf)" parlor.desktop

    rm -f "$STARTED"
    # The program inherits the pipe, so this waits for it to end.
    gio launch "$entry" "$model" | cat
    expect_in "$(<"$STARTED")" "[$model]"
done

"$checkout/packaging/run" --uninstall
[[ -z $(find "$XDG_DATA_HOME" -name '*parlor*') ]] || fail "files were left behind"
! grep -ril -e parlor -e gguf "$XDG_DATA_HOME" || fail "the association was left behind"
expect_in "$("$checkout/packaging/run" --uninstall 2>&1)" "no desktop entry"
