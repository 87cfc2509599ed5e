#!/bin/sh
# Installs Skipline from a release archive, once the archive's SHA-256 has been checked.
set -eu

usage="usage: install.sh ARCHIVE.tar.gz [--sha256 DIGEST] [options of 'skipline install']
Without --sha256, the digest is read from ARCHIVE.tar.gz.sha256."

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

case "${1:--}" in
    -h | --help) echo "$usage" && exit 0 ;;
    -*) echo "$usage" >&2 && exit 2 ;;
esac
archive=$1
shift
[ -f "$archive" ] || fail "$archive is not a file"

if [ "${1:-}" = --sha256 ]; then
    [ $# -ge 2 ] || fail "--sha256 needs a digest"
    expected=$2
    shift 2
else
    [ -f "$archive.sha256" ] || fail "$archive.sha256 is missing: put it beside the archive, or pass --sha256"
    expected=$(head -c 64 <"$archive.sha256")
fi

if command -v sha256sum >/dev/null; then
    found=$(sha256sum <"$archive")
else
    found=$(shasum -a 256 <"$archive")
fi
[ "${found%% *}" = "$(printf %s "$expected" | tr A-F a-f)" ] ||
    fail "the SHA-256 of $archive is ${found%% *}, not $expected. Nothing was installed; download it again."

unpacked=$(mktemp -d)
trap 'rm -rf "$unpacked"' EXIT
trap 'exit 1' HUP INT TERM
# From standard input, so that macOS does not pass the download's quarantine mark on to the program.
tar -xzf - -C "$unpacked" --strip-components=1 <"$archive"
"$unpacked/skipline" --version >/dev/null || fail "the program in $archive does not run on this system ($(uname -sm))"
"$unpacked/skipline" install "$@"
