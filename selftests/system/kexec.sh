#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kexec.sh TEST [OPTION of boot.sh]...: one test of kexec/, in a guest of its own.

# The panics that the tests ask for, and their stack traces.
asked_for='panic - not syncing: (sysrq triggered crash|misbehave)|Call Trace:'

ONLY="^$1\$" exec "$(dirname "$0")/../qemu/kselftest.sh" --kexec --memory 2G \
	--append crashkernel=512M --allow "$asked_for" "${@:2}" -- system/kexec
