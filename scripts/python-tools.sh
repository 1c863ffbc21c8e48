#!/usr/bin/env bash
# Installs the tools of .ci/requirements.txt in target/python. On Debian, it first installs venv if that is missing.
set -euo pipefail
cd "$(dirname "$0")/.."

if cmp --silent .ci/requirements.txt target/python/installed.txt; then exit; fi
if ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    apt-get install -y --no-install-recommends python3-venv
fi
python3 -m venv target/python
target/python/bin/pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
cp .ci/requirements.txt target/python/installed.txt
