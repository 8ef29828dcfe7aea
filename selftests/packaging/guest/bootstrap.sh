#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# bootstrap.sh PACKAGE...
#
# Turns the bare files of Debian's essential packages into an installed system, and
# adds these packages from the repository in /pool.

set -eu

chown -R 0:0 /etc /usr /var
: >/var/lib/dpkg/status
echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/unsafe-io
echo 'deb [trusted=yes] file:/pool ./' >/etc/apt/sources.list
printf '%s\n' 'APT::Install-Recommends "false";' 'Dpkg::Use-Pty "false";' \
	>/etc/apt/apt.conf.d/lean
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab

# Maintainer scripts take users and awk for granted.
ln -s mawk /usr/bin/awk
cd /pool/essential
dpkg --force-depends --install base-passwd_*.deb base-files_*.deb
rm /usr/bin/awk
dpkg --force-depends --install mawk_*.deb
dpkg --force-depends --unpack ./*.deb
dpkg --force-depends --force-configure-any --configure --pending

apt-get update
apt-get install -y "$@"
apt-get check
