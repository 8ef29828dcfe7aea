// SPDX-License-Identifier: GPL-2.0-only
/*
 * The metrics of hcall_inst.  None has a label for each CPU, task or caller.
 */
#include "views/calls.h"

/* Buckets end at 2^9, 2^11, ... ticks: 1 us, 4 us, ... 4.2 s at 512 MHz. */
#define FIRST_SHIFT	9
#define LAST_SHIFT	31

static void export_histogram(struct exporter *exporter, const struct capture *capture,
			     const char *labels, struct rows row, struct rows buckets)
{
	struct value count = sum_of(buckets, "calls");

	for (int shift = FIRST_SHIFT; shift <= LAST_SHIFT; shift += 2) {
		u64 limit_tb = 1ULL << shift;

		export_sample(exporter, "_bucket",
			      export_label(exporter, labels, "le",
					   to_seconds(capture, number(limit_tb))),
			      number(histogram_calls_below(buckets, limit_tb)));
	}
	export_sample(exporter, "_bucket", export_label(exporter, labels, "le", string("+Inf")),
		      count);
	export_sample(exporter, "_count", labels, count);
	/* The time of calls made at detail=0 does not belong to these. */
	if (as_real(count) >= 0.99 * as_real(get(row, "calls")))
		export_sample(exporter, "_sum", labels, to_seconds(capture, get(row, "tb")));
}

/* The histograms of one @kind of call, and the age of the oldest that has not returned. */
static void export_latency(struct exporter *exporter, const struct capture *capture,
			   const char *table, const char *kind, const char *noun)
{
	struct value longest = number(0);
	struct pool *pool = &exporter->pool;
	size_t count = 0;

	export_family(exporter, pool_printf(pool, "%s_duration_seconds", kind), "histogram",
		      pool_printf(pool, "Time of one %s.", noun));
	for_each_row(row, capture_table(capture, table)) {
		struct value id = get(row, row.header->spec->keys);
		struct rows buckets = call_buckets(capture, kind, id);

		/* The "(other)" rows of the two tables do not cover the same calls. */
		if (any_row(buckets) && is_number(id) && count++ < EXPORT_ROWS)
			export_histogram(exporter, capture,
					 export_label(exporter, NULL, "call", get(row, "name")),
					 row, buckets);
	}
	if (!optional_table(capture, "inflight"))
		return;
	for_each_of(row, find_rows(capture_table(capture, "inflight"), string(kind)))
		if (value_compare(get(row, "tb"), longest) > 0 && is_overhead(capture, row))
			longest = get(row, "tb");
	export_family(exporter, pool_printf(pool, "%s_running_seconds", kind), "gauge",
		      pool_printf(pool, "Age of the oldest %s that has not returned.", noun));
	export_sample(exporter, "", NULL, to_seconds(capture, longest));
}

void export_hcalls(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric metrics[] = {
		{ "tb", "hcall_seconds_total", "Time in hypervisor calls." },
		{ "calls", "hcall_calls_total", "Hypervisor calls." },
		{ "purr", "hcall_purr_seconds_total", "PURR in hypervisor calls." },
		{ "errors", "hcall_errors_total", "Hypervisor calls that failed." },
		{ "retries", "hcall_retries_total",
		  "Hypervisor calls that were told to come again." },
		{ "normal", "hcall_normal_total",
		  "Hypervisor calls that ended with a routine code other than success." },
		{}
	};

	export_table(exporter, capture, capture_table(capture, "calls"), "call=name", metrics);
	export_latency(exporter, capture, "calls", "hcall", "hypervisor call");
}

void export_rtas(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric metrics[] = {
		{ "tb", "rtas_seconds_total", "Time in RTAS calls." },
		{ "calls", "rtas_calls_total", "RTAS calls." },
		{ "errors", "rtas_errors_total", "RTAS calls that failed." },
		{ "retries", "rtas_retries_total", "RTAS calls that were told to come again." },
		{ "normal", "rtas_normal_total",
		  "RTAS calls that ended with a routine status other than success." },
		{}
	};

	if (!sees_rtas(capture))
		return;
	export_table(exporter, capture, capture_table(capture, "rtas"), "call=name", metrics);
	export_latency(exporter, capture, "rtas", "rtas", "RTAS call");
}

void export_cpus(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric metrics[] = {
		{ "online_tb", "cpu_online_seconds_total", "Time online, summed over the CPUs." },
		{ "hcall_tb", "cpu_hypervisor_seconds_total",
		  "Time in hypervisor calls that are overhead, summed over the CPUs." },
		{ "steal_tb", "cpu_steal_seconds_total",
		  "Time that virtual CPUs waited for a real one." },
		{ "cede_tb", "cpu_ceded_seconds_total",
		  "Upper bound of the time that idle CPUs gave back." },
		{ "dispatches", "cpu_dispatches_total",
		  "Times that a virtual CPU got a real one." },
		{}
	};

	export_table(exporter, capture, capture_table(capture, "cpus"), "", metrics);
}
