# shellcheck shell=bash
# A scratch home, and what the tests of packaging assert with.

# shellcheck disable=SC2034 # The tests use it.
project=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch/home XDG_DATA_HOME=$scratch/data XDG_CONFIG_HOME=$scratch/config LC_ALL=C.UTF-8
export DBUS_SESSION_BUS_ADDRESS=disabled:

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

expect_in() {
    [[ $1 == *"$2"* ]] || fail "no '$2' in: $1"
}

expect_not_in() {
    [[ $1 != *"$2"* ]] || fail "'$2' in: $1"
}
