# shellcheck shell=bash
# Copies of packaging/ beside a stand-in for the program.

# shellcheck source=tests/packaging/checks.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/checks.sh"
export STARTED=$scratch/started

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
