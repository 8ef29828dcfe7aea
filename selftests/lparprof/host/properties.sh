#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Builds and runs properties.c.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

tool_packages
build_sanitized "PROGRAM=$HERE/properties.c" "$SANITIZED/properties.test"
exec "$SANITIZED/properties.test"
