#!/bin/bash
# run.sh VENV MODULE runs one module of tests, or says that it skipped.
set -euo pipefail
if [[ ! -f $1/requirements.txt ]]; then
    echo "SKIP: OpenAI's client is not in $1. packaging/test installs it."
    exit 77
fi
cd -- "$(dirname -- "$0")"
exec "$1/bin/python" -B -W ignore::DeprecationWarning -m unittest --verbose "$2"
