#!/bin/sh
# deps.sh [GOAL...]: installs what is missing for the build and the tests. The goals `python`,
# `lint` and `fuzz` add their tools, and `ci` those with which no test is skipped.
set -eu
missing=
trial=$(mktemp)
trap 'rm -f "$trial"' EXIT

need_program() { command -v "$1" >/dev/null || missing="$missing ${2:-$1}"; }
python=${PYTHON:-/usr/bin/python3}
need_module() { "$python" -c "import $1" 2>/dev/null || missing="$missing $2"; }
# need_code PACKAGE HEADER COMPILER [FLAG...]
need_code() {
  package=$1 header=$2
  shift 2
  printf '#include <%s>\nint main(void) { return 0; }\n' "$header" |
    "$@" -x c - -o "$trial" 2>/dev/null || missing="$missing $package"
}

# shellcheck disable=SC2086 # CC may hold arguments
set -- "$*" ${CC:-cc}
goals=" $1 "
shift
need_code 'gcc libc6-dev' stdio.h "$@"
need_code libelf-dev gelf.h "$@"
need_code libdw-dev elfutils/libdw.h "$@"
need_code libzstd-dev zstd.h "$@"
need_code liblz4-dev lz4.h "$@"
need_code libiberty-dev libiberty/demangle.h "$@"
need_code check check.h "$@"
need_program make
need_program pkg-config
[ -d lexers ] || need_program re2c
case $goals in *' lint '* | *' format '* | *' ci '*)
  for program in clang-format clang-tidy shellcheck; do need_program $program; done ;;
esac
case $goals in *' fuzz '* | *' ci '*)
  need_code 'clang libclang-rt-dev' stdio.h clang -fsanitize=fuzzer-no-link,address ;;
esac
case $goals in *' lint '* | *' ci '*)
  need_module flake8 python3-flake8
  need_module mypy python3-mypy
  "$python" -c 'import importlib.util as u; assert u.find_spec("setuptools-stubs")' 2>/dev/null ||
    missing="$missing python3-typeshed" ;;
esac
case $goals in *' python '* | *' lint '* | *' ci '*)
  need_module setuptools python3-setuptools
  need_module wheel python3-wheel
  "$python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
    2>/dev/null || missing="$missing python3-dev" ;;
esac
case $goals in *' ci '*)
  need_module ensurepip python3-venv
  need_module pip python3-pip
  for program in g++ cmake git; do need_program $program; done ;;
esac

[ -n "$missing" ] || exit 0
if ! command -v apt-get >/dev/null; then
  echo "Please install your system's packages for these (Debian's names):$missing" >&2
  exit 1
fi
set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq
if [ "$(id -u)" != 0 ]; then
  command -v sudo >/dev/null || { echo "As root, run: apt-get install$missing" >&2 && exit 1; }
  set -- sudo "$@"
fi
echo "Installing$missing"
"$@" update
# shellcheck disable=SC2086 # a list of names
"$@" install -y --no-install-recommends $missing
