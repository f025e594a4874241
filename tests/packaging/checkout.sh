# shellcheck shell=bash
# A scratch home, and copies of packaging/ beside a stand-in for the program.

project=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch/home XDG_DATA_HOME=$scratch/data XDG_CONFIG_HOME=$scratch/config LC_ALL=C.UTF-8
export STARTED=$scratch/started
unset DBUS_SESSION_BUS_ADDRESS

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

# The stand-in writes its arguments to $STARTED.
make_checkout() {
    mkdir -p "$1/build/bin" "$1/resources/icons"
    cp -R "$project/packaging" "$1"
    echo '<svg xmlns="http://www.w3.org/2000/svg"/>' >"$1/resources/icons/parlor.svg"
    cat >"$1/build/bin/parlor" <<'END'
#!/bin/sh
printf '[%s]' "$@" >"$STARTED"
END
    chmod +x "$1/build/bin/parlor"
}
