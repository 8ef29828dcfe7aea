#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# What an unprivileged user can do, and what nobody can write.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

as_nobody()
{
	su -s /bin/sh nobody -c "$1"
}

parameters()
{
	for module in $MODULES; do
		ls -d "/sys/module/$module/parameters"/*
	done
}

# debugfs is root's alone unless an administrator opens it, as this does.
test_an_unprivileged_user_reads_only_cpu_files_and_settings()
{
	load_all
	expect_exact "with figures to leak"
	defer chmod "$(stat -c %a "$DEBUGFS")" "$DEBUGFS"
	chmod 755 "$DEBUGFS"

	files=$(for directory in $DIRECTORIES; do ls -d "$DEBUGFS/$directory"/*; done | xargs)
	expect_eq "tables read" \
		"$(as_nobody "for f in $files; do (: <\$f) 2>/dev/null && echo \$f; done; :")" ""
	expect_match cpu0 "$(as_nobody "cat $DEBUGFS/hcall_inst/cpu0")" '^36 300 '
	files="$files $DEBUGFS/hcall_inst/cpu0 $(parameters | xargs)"
	expect_eq "files written" \
		"$(as_nobody "for f in $files; do (: >\$f) 2>/dev/null && echo \$f; done; :")" ""
	expect_eq "settings that are more than a small number or a key" \
		"$(as_nobody "cat $(parameters | xargs) 2>/dev/null; :" |
			grep -Ev '^([0-9]{1,5}|.?|none)$')" ""
}

test_no_table_shows_an_address()
{
	load_all
	expect_exact "with figures to leak"
	echo storm 2 50 >/proc/lock_load
	rmmod lock_load hcall_load
	for directory in $DIRECTORIES; do
		# In hex, or in decimal: kernel addresses start at 1.38e19.
		! grep -E 'c00[0-9a-f]{13}|1383[0-9]{16}' "$DEBUGFS/$directory"/* ||
			fail "an address in $directory/"
	done
}

test_bad_writes_are_refused_and_change_nothing()
{
	load_all
	for file in $(parameters); do
		[ "$(stat -c %a "$file" | cut -c1)" != 4 ] || continue
		before=$(cat "$file")
		module=${file#/sys/module/}
		for text in '' '%s%n\033[2J' '-1 -1' "$(printf '%05000d' 0)x"; do
			printf '%b\n' "$text" >"$WORK/text"
			expect_refused "${module%%/*}: " dd "if=$WORK/text" "of=$file" bs=64k
			expect_eq "$file" "$(cat "$file")" "$before"
		done
	done
	! dmesg | grep -q "$(printf '\033')" || fail "an escape sequence reached the log"
	expect_exact "afterwards"
}

run_tests
