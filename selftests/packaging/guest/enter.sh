#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs in the initramfs: mounts the Debian system on /dev/vda and runs the command
# of /files/command in it.  Of the initramfs it sees /files alone.

set -e
modprobe -a virtio_pci virtio_blk crc32c_generic ext4
until [ -b /dev/vda ]; do
	sleep 1
done
mkdir /debian
mount -t ext4 -o noatime /dev/vda /debian
for directory in dev files proc sys; do
	mkdir -p /debian/$directory
	mount --rbind /$directory /debian/$directory
done

status=0
chroot /debian /usr/bin/env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin \
	DEBIAN_FRONTEND=noninteractive /bin/bash -eu /files/command || status=$?
mount -o remount,ro /debian
exit $status
