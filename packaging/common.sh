# shellcheck shell=bash
# Installing and building, shared by run, deb, test and lint.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

# Runs a shell command as root, in whichever way this user can.
as_root() {
    if [[ $(id -u) == 0 ]]; then
        sh -c "$1"
    elif sudo -n true 2>/dev/null; then
        sudo -n sh -c "$1"
    elif ! (: </dev/tty) 2>/dev/null; then
        die "Installing needs root, and there is no terminal to ask for a password. Run this as root, then try again:
  $1"
    elif command -v sudo >/dev/null && sudo -v; then
        sudo sh -c "$1"
    else
        # Debian's installer leaves sudo out when root has a password.
        say "sudo is not available to you, so this asks for root's password."
        su -l root -c "$1" </dev/tty
    fi
}

# install_packages GROUP... installs what is missing from those groups of packages.txt.
install_packages() {
    local release group name reason installed='' missing=() reasons=''
    release=$(sed -n 's/^VERSION_ID="\(.*\)"/\1/p' /etc/os-release)
    if command -v dpkg-query >/dev/null; then
        installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
    fi
    while read -r group name reason; do
        if [[ " $* " == *" ${group%":$release"} "* && $'\n'$installed$'\n' != *$'\n'"$name"$'\n'* ]]; then
            missing+=("$name")
            reasons+=$(printf '\n  %-32s%s' "$name" "$reason")
        fi
    done <"$root/packaging/packages.txt"

    if ((${#missing[@]} == 0)); then
        return
    elif ! command -v apt-get >/dev/null; then
        say "This system has no apt-get. If the build fails, install its equivalents of packaging/packages.txt."
        return
    fi
    say "Installing these packages, which is the only step that needs root:$reasons"
    # One unreachable source fails the update, although the packages may well come from the others.
    as_root "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
--no-remove -o DPkg::Lock::Timeout=300 ${missing[*]}" >&2 || die "The packages could not be installed."
}

# configure NAME=VALUE... sets those CMake variables, and does nothing if build/ already has them.
configure() {
    local setting source='' options=()
    if [[ -f $build/build.ninja && -f $build/CMakeCache.txt ]]; then
        source=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build/CMakeCache.txt")
    fi
    # A build folder that was moved or copied still points at the old checkout.
    if [[ ! $source -ef $root ]]; then
        options=(--fresh "${@/#/-D}")
    else
        for setting; do
            grep -qx "${setting/=/:[A-Z]*=}" "$build/CMakeCache.txt" || options+=("-D$setting")
        done
    fi
    if ((${#options[@]} > 0)); then
        cmake -S "$root" --preset default "${options[@]}" >&2
    fi
}

# Leaves the tests out of a first build, and any other build as it is.
configure_programs() {
    if [[ -x $build/bin/parlor ]]; then
        configure
    else
        say "Building Parlor. This takes a few minutes, once."
        configure PARLOR_TESTS=OFF
    fi
}

# A job for each core, as long as each can have a gigabyte of memory.
job_count() {
    local cores gigabytes
    cores=$(nproc)
    gigabytes=$(awk '/^MemAvailable:/ { print int($2 / 1048576) }' /proc/meminfo)
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((gigabytes < 1 ? 1 : gigabytes < cores ? gigabytes : cores))}"
}

build_targets() {
    cmake --build "$build" --parallel "$(job_count)" --target "$@" >&2
}

# python_environment FOLDER REQUIREMENTS installs those packages there, unless it has them.
python_environment() {
    cmp -s "$2" "$1/requirements.txt" ||
        { python3 -m venv --clear "$1" && "$1/bin/python" -m pip install --quiet --requirement "$2" &&
            cp "$2" "$1/requirements.txt"; }
}
