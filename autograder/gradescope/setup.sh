#!/usr/bin/env bash
# Runs once, when Gradescope builds the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    apt-get install -y python3-pip
fi
python3 -m pip install --quiet --target "$root/tools" uv==<< uv >>

# The instructor's versions. uv fetches that Python, which must lie where student code can read it.
export UV_PYTHON_INSTALL_DIR=$root/python
"$root/tools/bin/uv" venv --quiet --python << python >> "$root/venv"
"$root/tools/bin/uv" pip install --quiet --compile-bytecode --python "$root/venv/bin/python" \
    --constraint "$root/source/versions.txt" "$root/source/<< wheel >>[libraries]"

chmod -R go-rwx "$root/source"
"$root/venv/bin/python" -I -m pcagrade.adapters.gradescope prepare "$root" << assignment >>
