#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Modules that host/outside.sh has built with nothing but the installed headers.

LIB_DIR=../..
# shellcheck source=selftests/lockprof/common.sh
. ../common.sh

test_the_example_for_driver_authors()
{
	load lockprof
	load_file example
	expect_eq static "$(cells $LOCKS locks name=ports_mutex type=mutex)" 2
	expect_eq ports "$(cells $LOCKS locks name=tx group=port | xargs)" "100 200"
	expect_eq site "$(cells $SITES locks site~^example:port_send:)" 300
	rmmod example
	expect_eq gone "$(cells $LOCKS locks name=tx 'index=(gone)')" 300
}

test_every_call_counts()
{
	load lockprof
	for module in named rebuilt; do
		load_file $module
		taken=$(param $module taken)
		expect_ge "$module calls" "$taken" 30
		expect_eq $module "$(sum $SITES locks site~^$module:)" "$taken"
	done
	expect_eq "lost holds" "$(info lockprof lost.holds)" 0
}

run_tests
