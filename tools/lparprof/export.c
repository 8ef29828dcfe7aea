// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof export": the totals, for node_exporter's textfile collector.
 */
#include <sys/param.h>

#include "command.h"
#include "measure.h"
#include "text.h"

struct group {
	struct rows row;
	struct value weight;
	const char *labels;
};

struct value to_seconds(const struct capture *capture, struct value tb)
{
	return ratio(tb, info(capture, "tb_hz"));
}

/* Its HELP and TYPE lines come with its first sample. */
void export_family(struct exporter *exporter, const char *name, const char *type, const char *help)
{
	exporter->name = name;
	exporter->type = type;
	exporter->help = help;
	exporter->is_announced = false;
}

/* @others, which may be NULL, and one more label.  An unknown value is empty. */
const char *export_label(struct exporter *exporter, const char *others, const char *label,
			 struct value value)
{
	char shown[TEXT_SIZE] = "", escaped[2 * TEXT_SIZE], *to = escaped;

	if (value.kind == VALUE_TEXT)
		text_show(shown, value.text, true);
	else if (is_number(value))
		sprintf(shown, "%llu", value.number);
	else if (is_known(value))
		sprintf(shown, "%.15g", as_real(value));
	for (const char *at = shown; *at; at++) {
		if (*at == '"' || *at == '\\')
			*to++ = '\\';
		*to++ = *at;
	}
	*to = '\0';
	return pool_printf(&exporter->pool, "%s%s%s=\"%s\"", others ?: "", others ? "," : "", label,
			   escaped);
}

/* @suffix is "" but in a histogram; @labels may be NULL. */
void export_sample(struct exporter *exporter, const char *suffix, const char *labels,
		   struct value value)
{
	if (isnan(as_real(value)))
		return;
	if (!exporter->is_announced)
		fprintf(exporter->out, "# HELP lparprof_%s %s\n# TYPE lparprof_%s %s\n",
			exporter->name, exporter->help, exporter->name, exporter->type);
	exporter->is_announced = true;
	fprintf(exporter->out, "lparprof_%s%s", exporter->name, suffix);
	if (labels)
		fprintf(exporter->out, "{%s}", labels);
	if (is_number(value))
		fprintf(exporter->out, " %llu\n", value.number);
	else
		fprintf(exporter->out, " %.15g\n", as_real(value));
}

static const char *column_of(const char *label)
{
	return strchr(label, '=') ? strchr(label, '=') + 1 : label;
}

/* With no @row, those of "(other)". */
static const char *labels_of(struct exporter *exporter, const char *labels, const struct rows *row)
{
	const char *text = NULL;
	char label[WORD_SIZE];

	while (next_word(&labels, label)) {
		struct value value = row ? get(*row, column_of(label)) : string("(other)");

		label[strcspn(label, "=")] = '\0';
		text = export_label(exporter, text, label, value);
	}
	return text;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct group *left = a, *right = b;

	return value_compare(right->weight, left->weight) ?:
	       (left->row.cells > right->row.cells) - (left->row.cells < right->row.cells);
}

static struct value in_base_unit(const struct capture *capture, enum metric_type type,
				 struct value value)
{
	if (type == METRIC_COUNTER_TB)
		return to_seconds(capture, value);
	return type == METRIC_COUNTER_NS ? ratio(value, number(NSEC_PER_SEC)) : value;
}

static void export_metric(struct exporter *exporter, const struct capture *capture,
			  const struct metric *metric, const struct group *groups, size_t count,
			  const char *other_labels)
{
	struct value other = unknown();

	export_family(exporter, metric->name, "counter", metric->help);
	for (size_t i = 0; i < count; i++) {
		struct value value = get(groups[i].row, metric->column);

		if (groups[i].labels != other_labels || !other_labels)
			export_sample(exporter, "", groups[i].labels,
				      in_base_unit(capture, metric->type, value));
		else if (!is_known(other))
			other = value;
		else if (is_known(value))
			other = plus(other, value);
	}
	export_sample(exporter, "", other_labels, in_base_unit(capture, metric->type, other));
}

void export_table(struct exporter *exporter, const struct capture *capture,
		  const struct table *table, const char *labels, const struct metric *metrics)
{
	const char *other_labels = labels_of(exporter, labels, NULL), *keys = "", *each = labels;
	char label[WORD_SIZE];
	struct group *groups;
	size_t count = 0;

	while (next_word(&each, label))
		keys = pool_printf(&exporter->pool, "%s %s", keys, column_of(label));
	table = table_group(&exporter->pool, table, keys, NULL);
	groups = pool_alloc(&exporter->pool, table->rows, sizeof(*groups));
	for_each_row(row, table)
		groups[count++] = (struct group) { row, get(row, metrics->column), other_labels };
	qsort(groups, count, sizeof(*groups), heaviest_first);

	for (size_t i = 0; other_labels && i < MIN(count, EXPORT_ROWS); i++) {
		const char *own = labels_of(exporter, labels, &groups[i].row);

		/* The module's own "(other)" must not be a second series of that name. */
		if (strcmp(own, other_labels))
			groups[i].labels = own;
	}
	for (; metrics->column; metrics++)
		export_metric(exporter, capture, metrics, groups, count, other_labels);
}

static const char *module_label(struct exporter *exporter, const struct module *module)
{
	return export_label(exporter, NULL, "module", string(module->name));
}

/* The keys of each module's "info" that start with @prefix, and the rest of them as @label. */
static void export_info_keys(struct exporter *exporter, const struct snapshot *snapshot,
			     const char *prefix, const char *label)
{
	const struct capture *capture;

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
	const char *facts = "kernel cpu mmu partition shared_processors";
	char key[WORD_SIZE];

	while (next_word(&facts, key))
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
		export_sample(exporter, "", module_label(exporter, *module),
			      number(!!snapshot_capture(snapshot, *module)));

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

static void show_metrics(FILE *out, const struct snapshot *snapshot)
{
	struct exporter exporter = { .out = out };

	export_state(&exporter, snapshot);
	for_each_view(view) {
		const struct capture *capture = snapshot_capture(snapshot, (*view)->module);

		if (capture && (*view)->export)
			(*view)->export(&exporter, capture);
	}
	pool_free(&exporter.pool);
}

/* With no module loaded it says so in a metric: a failure would leave old figures in place. */
static int run_export(const struct view *unused)
{
	const char *path = options_take_operand();

	if (*options.operands)
		die(EX_USAGE, "'%s' is one argument too many", *options.operands);
	if (!options.input)
		debugfs_root();
	for_each_module(module)
		need_module(*module);
	return measure(show_metrics, path, 0644);
}

const struct command export_command = {
	.name = "export",
	.operands = "[FILE]",
	.summary = "write the totals as Prometheus metrics",
	.examples = "lparprof export\n"
		    "lparprof export /var/lib/prometheus/node-exporter/lparprof.prom",
	.takes = TAKES_INPUT,
	.run = run_export,
};
