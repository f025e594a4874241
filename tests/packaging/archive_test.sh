#!/bin/bash
# The archive opens its window from wherever it is unpacked, with nothing of the system's that a desktop may lack.
set -euo pipefail
# shellcheck source=tests/packaging/checks.sh
source "$(dirname -- "$0")/checks.sh"

XZ_OPT=-0 "$project/packaging/archive" "$scratch"
mkdir "$scratch/my downloads é"
tar --extract --file "$scratch"/Parlor-*.tar.xz --directory "$scratch/my downloads é" --strip-components 1
top=$(realpath "$scratch/my downloads é")
[[ $("$top/bin/parlor-cli" --version) == "parlor-cli $PARLOR_VERSION" ]] || fail "parlor-cli does not start"
for package in libqt6core6 libopenblas0-pthread libjs-katex fonts-inter qcoro-qt6-dev; do
    grep -qi copyright "$top/share/licences/$package"* || fail "the licence of $package is missing"
done

# What each file needs is beside it, or on the list.
find "$top/bin" "$top/lib" -type f \( -name '*.so*' -o -name 'parlor*' \) | while read -r file; do
    for library in $(patchelf --print-needed "$file"); do
        [[ -f $top/lib/$library ]] || grep -qE "^($(grep '^[^#]' "$project/packaging/system-libraries.txt" |
            paste -sd '|'))\.so" <<<"$library" || fail "$file needs $library"
    done
done

"$top/Parlor" 2>"$scratch/log" &
parlor=$!
trap 'kill $parlor; wait; rm -rf "$scratch"' EXIT
timeout 60 xdotool search --sync --onlyvisible --name Parlor || fail "no window: $(<"$scratch/log")"
expect_not_in "$(<"$scratch/log")" qrc:
mapped=$(grep -o '/.*' "/proc/$parlor/maps" | sort -u)
for own in lib/{qt/plugins/platforms/libqxcb.so,libopenblas,libicuuc} share/parlor/fonts/; do
    expect_in "$mapped" "$top/$own"
done
expect_not_in "$(grep -v "^$top/" <<<"$mapped" | tr '[:upper:]' '[:lower:]')" qt6

script=$top/share/parlor/packaging/desktop-entry
"$script" add "$top/bin/parlor"
expect_in "$(<"$XDG_DATA_HOME/applications/parlor.desktop")" "Exec=\"$top/bin/parlor\" %f"
