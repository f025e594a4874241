# shellcheck shell=bash disable=SC2154
# The steps that package and test share.

# shellcheck source=packaging/common.sh
source "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../common.sh"
# shellcheck source=packaging/windows/libraries.sh
source "$root/packaging/windows/libraries.sh"
build=$work/parlor

# cross_build TARGET...
cross_build() {
    # Qt's sources must be of the same version as the tools that this system has.
    grep -qx 'VERSION_CODENAME=trixie' /etc/os-release || die "Parlor for Windows is built on Debian 13, or in a root of it."
    install_packages run app mingw windows
    build_libraries
    cross_configure "$root" "$build" ${PARLOR_WERROR:+"-DPARLOR_WERROR=$PARLOR_WERROR"} >&2
    build_targets "$@"
}

# The folders that hold the libraries that the programs load.
library_folders() {
    echo "$prefix/bin"
    dirname -- "$(x86_64-w64-mingw32-g++-posix -print-file-name=libstdc++-6.dll)"
    echo /usr/x86_64-w64-mingw32/lib
}
