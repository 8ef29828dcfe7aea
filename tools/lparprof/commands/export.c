// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof export": the totals, for node_exporter's textfile collector.
 */
#include "commands/command.h"

static const char *module_label(struct exporter *exporter, const struct module *module)
{
	return export_label(exporter, NULL, "module", string(module->name));
}

/* The keys of each module's "info" that start with @prefix, and the rest of them as @label. */
static void export_info_keys(struct exporter *exporter, const struct snapshot *snapshot,
			     const char *prefix, const char *label)
{
	for_each_capture(capture, snapshot) {
		for_each_row(row, capture->info) {
			const char *key = as_text(get(row, "key"));
			const char *labels = module_label(exporter, capture->module);
			struct value value = get(row, "value");

			if (label ? !starts_with(key, prefix) : strcmp(key, prefix))
				continue;
			if (label)
				labels = export_label(exporter, labels, label,
						      string(key + strlen(prefix)));
			if (value.kind == VALUE_TEXT)
				value = number(!strcmp(value.text, "ok"));
			export_sample(exporter, "", labels,
				      ends_with(key, "_tb") ? to_seconds(capture, value) : value);
		}
	}
}

static void export_state(struct exporter *exporter, const struct snapshot *snapshot)
{
	const char *labels = export_label(exporter, NULL, "version", string(VERSION));

	for_each_word(key, "kernel cpu mmu partition shared_processors")
		labels = export_label(exporter, labels, strcmp(key, "cpu") ? key : "processor",
				      string(snapshot_fact(snapshot, key)));
	export_family(exporter, "info", "gauge", "Facts about the partition; always 1.");
	export_sample(exporter, "", labels, number(1));
	export_family(exporter, "export_timestamp_seconds", "gauge",
		      "When these figures were read.");
	export_sample(exporter, "", NULL,
		      snapshot->time_ns ? number(snapshot->time_ns / NSEC_PER_SEC) : unknown());
	export_family(exporter, "module_loaded", "gauge", "1 if the module is loaded.");
	for_each_module(module)
		export_sample(exporter, "", module_label(exporter, module),
			      number(!!snapshot_capture(snapshot, module)));

	export_family(exporter, "module_enabled", "gauge", "1 if the module is counting.");
	export_info_keys(exporter, snapshot, "enabled", NULL);
	export_family(exporter, "enabled_seconds_total", "counter",
		      "Time for which it has counted.");
	export_info_keys(exporter, snapshot, "elapsed_tb", NULL);
	export_family(exporter, "source_available", "gauge",
		      "1 if this kernel gives such figures.");
	export_info_keys(exporter, snapshot, "source.", "source");
	export_family(exporter, "lost_events_total", "counter", "Events not recorded in full.");
	export_info_keys(exporter, snapshot, "lost.", "reason");
}

static void show_metrics(struct job *job, const struct snapshot *snapshot)
{
	struct exporter exporter = { .out = job->printer.out };

	export_state(&exporter, snapshot);
	for_each_view(view) {
		const struct capture *capture = snapshot_capture(snapshot, (*view)->module);

		if (capture && (*view)->export)
			(*view)->export(&exporter, capture);
	}
	pool_free(&exporter.pool);
}

/* This succeeds even with no module loaded, because a failure would leave the old file in place. */
static int run_export(const struct options *options)
{
	struct job job = job_new(options);

	job.reader.is_periodic = true;
	for_each_module(module)
		need_tables(&job.reader, module, NULL);
	return measure(&job, show_metrics, *options->operands, ACCESS_PUBLIC);
}

const struct command export_command = {
	.name = "export",
	.operands = "[FILE]",
	.summary = "write the totals as Prometheus metrics",
	.examples = "lparprof export\n"
		    "lparprof export /var/lib/prometheus/node-exporter/lparprof.prom",
	.takes = TAKES_INPUT,
	.names = 1,
	.run = run_export,
};
