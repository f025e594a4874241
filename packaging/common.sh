# shellcheck shell=bash
# What the scripts of this folder share.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

# shellcheck source=packaging/installing.sh
source "$root/packaging/installing.sh"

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
