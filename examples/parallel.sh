#!/bin/sh
# Converts a folder in parts with GNU parallel. With --sshlogin and a shared disk, the parts run on other machines.
# Usage: parallel.sh IN OUT PARTS
set -eu
seq "$3" | parallel --quote "${TEXUP:-texup}" upscale "$1" -o "$2" --shard "{}/$3" --threads 1 --quiet
