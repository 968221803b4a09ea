#!/usr/bin/env bash
# Runs once, when Gradescope builds the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    apt-get install -y python3-pip
fi
python3 -m pip install --quiet --target "$root/tools" uv

# Ubuntu 22.04 has Python 3.10, so uv fetches a newer one. It must lie where student code can read it.
export UV_PYTHON_INSTALL_DIR=$root/python
"$root/tools/bin/uv" venv --quiet --python '>=3.11' "$root/venv"
"$root/tools/bin/uv" pip install --quiet --compile-bytecode --python "$root/venv/bin/python" \
    "$root/source/<< wheel >>[libraries]"

chmod -R go-rwx "$root/source"
"$root/venv/bin/python" -I -m pcagrade.adapters.gradescope prepare "$root" << assignment >>
