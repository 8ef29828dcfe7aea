# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# With GCOV=y the modules count their own lines, on any kernel.  The compiler is told
# to leave out the constructors that would need CONFIG_GCOV_KERNEL; line_counts.ko finds
# the counters itself, and prints them on the console as the kernel ends.

COUNTS=$CACHE/run/coverage

# Inlining before the counters go in would blur which line has run.
# shellcheck disable=SC2016,SC2034 # for make
GCOV_MAKE=(CONFIG_GCOV_KERNEL=y 'GCOV_PROFILE=$(if $(findstring selftests/kmod/,$@),n,y)'
	"CFLAGS_GCOV=-fprofile-arcs -ftest-coverage -fprofile-update=atomic -fprofile-info-section \
	-fno-early-inlining -Wa,--defsym,__gcov_merge_add=1")

# Rows "checksum bytes file", for the sources of the modules.
source_sums()
{
	(cd "$TOP" && cksum {hcall_inst,lockprof,perfmon,lib}/*.[ch] include/{,lparprof/}*.h)
}

# gcov_rows BUILD FILE...: rows "file checksum line executed".
gcov_rows()
{
	local lines

	# It also complains of what does not matter, such as a file that has no counts.
	lines=$(cd "$1" && "${CROSS}gcov" -t "${@:2}" 2>"$1/gcov.log") ||
		die "gcov failed; see $1/gcov.log"
	awk -F: -v build="$1/" '
		FILENAME != "-" { split($0, word, " "); sum[word[3]] = word[1]; next }
		$3 == "Source" {
			file = index($4, build) == 1 ? substr($4, length(build) + 1) : $4
			sub(/^(\.\/)+/, "", file)
		}
		file in sum && $1 ~ /^ *([0-9]+\*?|#####)$/ {
			print file, sum[file], $2 + 0, $1 !~ /#/
		}' "$1/sums" - <<<"$lines"
}

# keep_counts BUILD CONSOLE NAME: take the counts out of a guest's log.  They replace
# those of the last guest of that name.
keep_counts()
{
	local work dump object

	work=$(mktemp -d)
	sed -n 's/\r//; s/^\(\[[^]]*] \)\?gcov: //p' "$2" | awk -v work="$work" '
		$1 == "file" { dump = work "/" NR ".hex"; print $2 >dump; next }
		{ print toupper($1) >dump }'
	sed -i '/^\(\[[^]]*] \)\?gcov: /d' "$2"
	mkdir -p "$COUNTS"
	{
		gcov_rows "$1" "$1"/*/*.gcno
		for dump in "$work"/*.hex; do
			[ -e "$dump" ] || continue
			read -r object <"$dump"
			cp "${object%.gcda}.gcno" "${dump%.hex}.gcno"
			tail -n +2 "$dump" | basenc --base16 -d >"${dump%.hex}.gcda"
			gcov_rows "$1" "${dump%.hex}.gcda"
		done
	} | sort -u >"$COUNTS/$(cksum <<<"$3" | cut -d' ' -f1)"
	rm -r "$work"
}
