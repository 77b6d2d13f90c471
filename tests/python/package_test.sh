#!/bin/sh
# From the checkout to an sdist, from that to a wheel, and from that into a fresh environment.
. tests/support/shell.sh
"$PYTHON" -c 'import setuptools, wheel, ensurepip, pip, os, sysconfig
os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
  skip_all 'run make deps ci'
unset BUILD SPEC OUT PYTHONPATH
export ARCHS=sm90a_published CFLAGS=-O0 PIP_NO_INDEX=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

check 'the sdist, and a wheel from it'
mkdir source
(cd "$ROOT" && cp -R LICENSE MANIFEST.in Makefile README.md pyproject.toml setup.py docs gen lib mk \
  python runtime spec "$WORK/source")
(cd source && exits 0 "$PYTHON" -c 'from setuptools import build_meta; build_meta.build_sdist("..")')
exits 0 "$PYTHON" -m pip wheel --no-build-isolation --no-deps cusass-*.tar.gz
exits 0 ls cusass-*-cp310-abi3-*.whl

check 'a fresh environment'
"$PYTHON" -m venv --without-pip fresh
exits 0 "$PYTHON" -m pip --python fresh/bin/python install cusass-*.whl
exits 0 fresh/bin/python -c 'import cusass
text = ".arch sm90a_published\n[B------:R-:W-:-:S01] I2I.U8.S32.SAT R1, R2"
print(cusass.assemble(text)[::-1].hex())'
equal "$(cat stdout)" 000fe200000000000000000200017238
equal "$(cd fresh/lib/*/site-packages/cusass && echo *)" '__init__.abi3.so __init__.pyi py.typed'
