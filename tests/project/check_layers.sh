#!/usr/bin/env bash
# check_layers.sh LAYER... : each layer may include only those listed before it.
set -euo pipefail

allowed=
status=0
for layer in "$@"; do
  allowed+="${allowed:+|}$layer"
  usable=$allowed
  # The executor runs plain tensor ops, and knows nothing of what they came from.
  [[ $layer != executor ]] || usable=${allowed/|distributions/}
  includes=$(grep -rnE '^\s*#\s*include\s*("|<variate/)' "$layer")
  if grep -vE "include\s*[\"<]variate/($usable)/" <<<"$includes"; then
    echo "$layer/ may include only variate/{${usable//|/,}}/"
    status=1
  fi
done
exit $status
