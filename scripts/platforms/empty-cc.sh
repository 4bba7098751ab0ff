#!/bin/sh
# Stands in for Apple's C compiler, whose SDK may not leave a Mac. Clippy links nothing, so an empty
# object file is enough.
while [ $# -gt 0 ]; do
  case $1 in
    # A compiler that accepts this is taken for Microsoft's.
    '-?') exit 1 ;;
    -o) : >"$2" ;;
  esac
  shift
done
