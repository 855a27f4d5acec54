#!/usr/bin/env bash
# check_symbols.sh ISA OBJECT... : the linker keeps one copy of a weak function, so one that a kernel shares with
# other code could bring the kernel's instructions to a machine that lacks them.
set -euo pipefail

isa=$1
shift
functions=$(nm --demangle --defined-only "$@" | grep -E '^[0-9a-f]+ [TW] ')
# A template whose arguments name the instruction set belongs to it too.
if grep -vE "variate::cpu::$isa::|xsimd::(fma3<xsimd::)?$isa" <<<"$functions"; then
  echo "these functions are outside variate::cpu::$isa"
  exit 1
fi
