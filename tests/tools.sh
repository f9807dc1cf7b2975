# shellcheck shell=bash
# Sourced by the test scripts, from the project's root.

tools=${PROOFMARK_TOOLS:-$PWD/target/tools}

# Installs conda-forge packages under $tools/NAME, unless that has been done.
provide() {
  local name=$1
  shift
  [ -d "$tools/$name/conda-meta" ] && return
  command -v micromamba > /dev/null || { echo "micromamba is needed to install $*: https://mamba.readthedocs.io" >&2; exit 2; }
  micromamba create --quiet --yes --prefix "$tools/$name" --channel conda-forge "$@"
}

# The same, and puts their programs on PATH.
use() {
  provide "$@"
  PATH=$tools/$1/bin:$PATH
}
