#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# self-contained.sh OBJDUMP OBJECT
#
# Fails unless the hcall probes in OBJECT can reach nothing but their own section
# and what their arguments point to.  probe.c says why that matters.

set -eu

objdump=$1
object=$2
section=.hcall_probe.text

refuse()
{
	echo "$object: the hcall probes are not self-contained: $1" >&2
	exit 1
}

# With -d, a relocation follows the instruction that it applies to.
code=$("$objdump" -dr --no-show-raw-insn -j $section "$object") || refuse "no section $section"

echo "$code" | grep -q 'blr' || refuse "no code in $section"
! echo "$code" | grep -B1 'R_PPC' >&2 || refuse "a relocation leaves $section"
! echo "$code" | grep -E '[[:space:]]b[a-z]*ctrl?([[:space:]+-]|$)|[[:space:]]blrl' >&2 ||
	refuse "an indirect branch"
# "ori r2,r2,0" is a kind of nop.
! echo "$code" | grep -w r2 | grep -v 'ori *r2,r2,0' >&2 || refuse "a use of the TOC"
! "$objdump" -t "$object" | grep -E ' F \.text' >&2 || refuse "code outside $section"
