#!/bin/sh
# Usage: install.sh install|uninstall STAGE FILE...
# Copies each FILE from STAGE to $DESTDIR$PREFIX, or removes it from there.
set -eu
action=$1
stage=$2
shift 2

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# Not every shell expands the ~ in `make PREFIX=~/folder`.
case $PREFIX in
  '') fail "PREFIX is empty: name a folder, such as PREFIX=/opt/uvite" ;;
  \~ | \~/*) PREFIX=$HOME${PREFIX#\~} ;;
esac
root=$DESTDIR$PREFIX
umask 022

if [ "$action" = install ]; then
  for file; do
    mkdir -p -- "$root/${file%/*}"
    # Writing into the old file would crash the programs that have it loaded.
    cp --no-dereference --remove-destination --preserve=mode -- "$stage/$file" "$root/$file"
  done
  printf 'Installed uvite in %s\n' "$root"
else
  # Most of the names are libuv's too, and its files are not ours to remove.
  [ -e "$root/include/uvite.h" ] || fail "uvite is not installed in $root"
  cd -- "$root"
  rm -f -- "$@"
  for own in include/uv include/uvite lib/cmake/libuv lib/uvite share/doc/uvite; do
    [ ! -d $own ] || rmdir --ignore-fail-on-non-empty $own
  done
  printf 'Removed uvite from %s\n' "$root"
fi
