#!/bin/bash
# What packaging/run asks of the system, with stand-ins for the package manager, sudo and CMake.
set -euo pipefail
# shellcheck source=tests/packaging/checkout.sh
source "$(dirname -- "$0")/checkout.sh"

checkout="$scratch/my 100% checkout"
make_checkout "$checkout"
mkdir "$scratch/bin"
export CALLS=$scratch/calls PACKAGES=$checkout/packaging/packages.txt PATH=$scratch/bin:$PATH DISPLAY=:unused
unset WAYLAND_DISPLAY QT_QPA_PLATFORM

cat >"$scratch/bin/stand-in" <<'END'
#!/bin/bash
echo "${0##*/} $*" >>"$CALLS"
case ${0##*/} in
id) echo "${USER_ID:-1000}" ;;
dpkg-query) awk '{ print "installed", $2 }' "$PACKAGES" | grep -vxE "installed (${ABSENT-})" ;;
sudo) [[ -z ${NEEDS_PASSWORD-} ]] && shift && exec "$@" ;;
rpm | pacman) echo cmake ;;
apt-get) exit "${APT_STATUS:-0}" ;;
esac
END
chmod +x "$scratch/bin/stand-in"
for tool in id dpkg-query sudo su apt-get rpm dnf pacman cmake; do
    ln -s stand-in "$scratch/bin/$tool"
done

# Without a terminal. Sets `said`, `calls` and `status`.
run() {
    rm -f "$CALLS" "$STARTED"
    status=0
    said=$(setsid --wait "$checkout/packaging/run" "$@" 2>&1 </dev/null) || status=$?
    calls=$(<"$CALLS")
}

ABSENT='libpcre2-dev|xvfb|shellcheck' run 'my model.gguf' --flag
expect_in "$said" "splits text for tokenizers"
expect_in "$calls" "sudo -n sh"
[[ $(grep '^apt-get install' "$CALLS") == *=300\ libpcre2-dev ]] || fail "not just the missing package: $calls"
expect_in "$calls" "--fresh"
expect_in "$calls" "--target parlor parlor-cli"
expect_in "$(<"$STARTED")" "[my model.gguf][--flag]"
[[ -f $XDG_DATA_HOME/applications/parlor.desktop ]] || fail "no desktop entry"

# A second run neither installs nor configures, unless the checkout has moved.
touch "$checkout/build/build.ninja"
echo "CMAKE_HOME_DIRECTORY:INTERNAL=$checkout" >"$checkout/build/CMakeCache.txt"
run
[[ $status == 0 && -z $said ]] || fail "a second run said: $said"
for word in sudo apt-get --preset; do
    expect_not_in "$calls" "$word"
done
echo "CMAKE_HOME_DIRECTORY:INTERNAL=$scratch" >"$checkout/build/CMakeCache.txt"
run
expect_in "$calls" "--fresh"

ABSENT=cmake USER_ID=0 run
expect_in "$calls" "apt-get install"
expect_not_in "$calls" sudo

ABSENT=cmake NEEDS_PASSWORD=1 run
expect_in "$said" "Run this as root"
[[ $status == 1 && ! -e $STARTED ]] || fail "it went on without root"

ABSENT=cmake APT_STATUS=100 run
expect_in "$said" "could not be installed"
[[ $status == 1 && ! -e $STARTED ]] || fail "it went on without its packages"

# on OS-RELEASE-LINE... runs on such a system, and sets `asked` to the command that installs.
on() {
    printf '%s\n' "$@" >"$scratch/os-release"
    PARLOR_OS_RELEASE=$scratch/os-release ABSENT='qt6-svg-plugins|libqt6svg6' USER_ID=0 run
    asked="$(grep -E '^(apt-get install|dnf|pacman --sync)' "$CALLS" || true) "
    [[ $status == 0 ]] || fail "on $*: $said"
    # Each package has its row in package-names.txt.
    expect_not_in "$said" "Install what this system has"
}
on ID=fedora VERSION_ID=43
expect_in "$asked" "dnf install --assumeyes gcc-c++ ninja-build "
expect_in "$asked" " qt6-qtdeclarative-devel "
expect_not_in "$asked" " - "
on ID=endeavouros ID_LIKE=arch
expect_in "$asked" "--noconfirm gcc ninja "
on ID=linuxmint 'ID_LIKE="ubuntu debian"' UBUNTU_CODENAME=noble
expect_in "$asked" "=300 libqt6svg6 "
expect_not_in "$asked" qt6-svg-plugins
on ID=ubuntu ID_LIKE=debian VERSION_CODENAME=plucky
expect_in "$asked" "=300 libqt6svg6 qt6-svg-plugins "
on ID=nixos
expect_in "$said" "unknown to Parlor"
[[ $asked == ' ' ]] || fail "it asked an unknown system for $asked"

DISPLAY='' run
expect_in "$said" "no display"
