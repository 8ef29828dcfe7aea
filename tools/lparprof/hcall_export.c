// SPDX-License-Identifier: GPL-2.0-only
/*
 * The metrics of hcall_inst.  None has a label for each CPU, task or caller.
 */
#include "hcall.h"
#include "histogram.h"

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

static void export_histograms(struct exporter *exporter, const struct capture *capture,
			      const char *table, const char *key, const char *kind)
{
	size_t count = 0;

	for_each_row(row, capture_table(capture, table)) {
		struct rows buckets = call_buckets(capture, kind, get(row, key));

		/* The "(other)" of the histograms is not that of the calls. */
		if (any_row(buckets) && is_number(get(row, key)) && count++ < EXPORT_ROWS)
			export_histogram(exporter, capture,
					 export_label(exporter, NULL, "call", get(row, "name")),
					 row, buckets);
	}
}

/* The age of the oldest call that has not returned. */
static void export_running(struct exporter *exporter, const struct capture *capture,
			   const char *kind)
{
	struct value key = string(kind), longest = number(0);

	if (!capture_has(capture, "inflight"))
		return;
	for_each_of(row, table_find(capture_table(capture, "inflight"), &key, 1))
		if (value_compare(get(row, "tb"), longest) > 0 && is_overhead(row))
			longest = get(row, "tb");
	export_sample(exporter, "", NULL, to_seconds(capture, longest));
}

void export_hcalls(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric metrics[] = {
		{ "tb", "hcall_seconds_total", METRIC_COUNTER_TB, "Time in hypervisor calls." },
		{ "calls", "hcall_calls_total", METRIC_COUNTER, "Hypervisor calls." },
		{ "purr", "hcall_purr_seconds_total", METRIC_COUNTER_TB,
		  "PURR in hypervisor calls." },
		{ "errors", "hcall_errors_total", METRIC_COUNTER, "Hypervisor calls that failed." },
		{ "retries", "hcall_retries_total", METRIC_COUNTER,
		  "Hypervisor calls that were told to come again." },
		{}
	};

	export_table(exporter, capture, capture_table(capture, "calls"), "call=name", metrics);
	export_family(exporter, "hcall_duration_seconds", "histogram",
		      "Time of one hypervisor call.");
	export_histograms(exporter, capture, "calls", "opcode", "hcall");
	export_family(exporter, "hcall_running_seconds", "gauge",
		      "Age of the oldest hypervisor call that has not returned.");
	export_running(exporter, capture, "hcall");
}

void export_rtas(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric metrics[] = {
		{ "tb", "rtas_seconds_total", METRIC_COUNTER_TB, "Time in RTAS calls." },
		{ "calls", "rtas_calls_total", METRIC_COUNTER, "RTAS calls." },
		{ "errors", "rtas_errors_total", METRIC_COUNTER, "RTAS calls that failed." },
		{ "retries", "rtas_retries_total", METRIC_COUNTER,
		  "RTAS calls that were told to come again." },
		{}
	};

	if (!sees_rtas(capture))
		return;
	export_table(exporter, capture, capture_table(capture, "rtas"), "call=name", metrics);
	export_family(exporter, "rtas_duration_seconds", "histogram", "Time of one RTAS call.");
	export_histograms(exporter, capture, "rtas", "token", "rtas");
	export_family(exporter, "rtas_running_seconds", "gauge",
		      "Age of the oldest RTAS call that has not returned.");
	export_running(exporter, capture, "rtas");
}

void export_cpus(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric metrics[] = {
		{ "online_tb", "cpu_online_seconds_total", METRIC_COUNTER_TB,
		  "Time online, summed over the CPUs." },
		{ "hcall_tb", "cpu_hypervisor_seconds_total", METRIC_COUNTER_TB,
		  "Time in hypervisor calls that are overhead, summed over the CPUs." },
		{ "steal_tb", "cpu_steal_seconds_total", METRIC_COUNTER_TB,
		  "Time that virtual CPUs waited for a real one." },
		{ "cede_tb", "cpu_ceded_seconds_total", METRIC_COUNTER_TB,
		  "Upper bound of the time that idle CPUs gave back." },
		{ "dispatches", "cpu_dispatches_total", METRIC_COUNTER,
		  "Times that a virtual CPU got a real one." },
		{}
	};

	export_table(exporter, capture, capture_table(capture, "cpus"), "", metrics);
}
