#!/bin/bash
# deb_test.sh BUILD: the packages pass lintian, parlor's depends on what it loads, and only the worker's on MPI.
set -euo pipefail
# shellcheck source=tests/packaging/checks.sh
source "$(dirname -- "$0")/checks.sh"

umask 022
cpack --config "$1/CPackConfig.cmake" -B "$scratch" -D CPACK_DEBIAN_COMPRESSION_TYPE=gzip
lintian --fail-on error "$scratch"/*.deb

package=$(echo "$scratch"/parlor_*.deb)
depends=" $(dpkg-deb --field "$package" Depends),"
# Debian names a QML module's package after it. A style comes with the controls.
modules=$(sed -n 's/^import \(Qt[A-Za-z.]*\).*/\L\1/p' "$project"/qml/{,*/}*.qml | sed 's/\.basic$//' | tr . - | sort -u)
expect_in "$modules" qtquick-controls
for module in $modules; do
    expect_in "$depends" " qml6-module-$module,"
done
expect_in "$depends" " libqt6sql6-sqlite,"
expect_in "$depends" " libopenblas0"
expect_not_in "$depends" mpi

dpkg-deb --extract "$package" "$scratch/root"
expect_in "$(<"$scratch/root/usr/share/applications/parlor.desktop")" 'Exec="/usr/bin/parlor" %f'
[[ $(cd "$scratch/root/usr/bin" && echo *) == "parlor parlor-cli" ]] || fail "other programs are in $package"
[[ -f $scratch/root/usr/share/zsh/vendor-completions/_parlor-cli ]] || fail "Debian's zsh would find no completion"
# These belong to the whole system.
[[ -z $(find "$scratch/root" -name '*.cache') ]] || fail "a cache is in $package"

[[ -x $1/bin/parlor-worker ]] || fail "parlor-worker was not built"
expect_in "$(dpkg-deb --field "$scratch"/parlor-worker_*.deb Depends)" openmpi-bin
dpkg-deb --extract "$scratch"/parlor-worker_*.deb "$scratch/worker"
expect_in "$("$scratch/worker/usr/bin/parlor-worker" --version)" "parlor-worker $PARLOR_VERSION"
