#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# sign.sh KDIR MODULE
#
# Signs a module with SIGN_KEY and SIGN_CERT from the environment.  The hash is the one
# of the kernel's own modules, which is the only one that it is sure to have built in.

set -eu

hash=$(sed -n 's/^CONFIG_MODULE_SIG_HASH=//p' "$1/include/config/auto.conf" | tr -d '"')
exec "$1/scripts/sign-file" "${hash:-sha256}" "$SIGN_KEY" "$SIGN_CERT" "$2"
