// SPDX-License-Identifier: GPL-2.0-only
/*
 * Figures from the rows of a view.  A sheet may be NULL.  @names are those of calls, as
 * words; NULL stands for all rows.
 */
#include "findings/rule.h"

struct line first_line(const struct sheet *sheet)
{
	return (struct line) { sheet && sheet->rows ? sheet : NULL };
}

/* NULL if there is no such line, or its sheet has no such column. */
const struct column *const *column_of(struct line line, const char *key)
{
	for (size_t i = 0; line.sheet && i < line.sheet->width; i++)
		if (*line.sheet->columns[i]->key == *key &&
		    !strcmp(line.sheet->columns[i]->key, key))
			return &line.sheet->columns[i];
	return NULL;
}

struct value cell(struct line of, const char *key)
{
	const struct column *const *column = column_of(of, key);

	return column ? sheet_cell(of.sheet, of.row, column - of.sheet->columns) : unknown();
}

double figure(struct line line, const char *key)
{
	return as_real(cell(line, key));
}

bool is_among(struct line line, const char *key, const char *names)
{
	return !names || has_word(names, as_text(cell(line, key)));
}

/* The sum of what is known. */
double total(const struct sheet *sheet, const char *key, const char *names)
{
	double sum = 0;

	for_each_line(line, sheet)
		if (is_among(line, "name", names) && figure(line, key) > 0)
			sum += figure(line, key);
	return sum;
}

/* No line unless some figure is above 0. */
struct line largest(const struct sheet *sheet, const char *key, const char *names)
{
	struct line best = {};

	for_each_line(line, sheet)
		if (is_among(line, "name", names) && figure(line, key) > fmax(figure(best, key), 0))
			best = line;
	return best;
}

/**
 * is_over() - whether so much happened that a rule should look closer
 * @step: the one that is being judged
 * @sheet: says in what time it happened
 * @amount: a count, or a time in seconds
 * @per_second: the rule's threshold; with 0, any amount is too much
 *
 * A very short time counts as a longer one, or any burst would be a storm.  A block of a
 * recording is only searched: if a minute at the threshold fits into its amount, its
 * parts will be judged.
 *
 * Return: true if the amount reaches the threshold, and this is no block.
 */
bool is_over(struct step *step, const struct sheet *sheet, double amount, double per_second)
{
	double seconds = sheet ? as_real(sheet->elapsed_ns) / NSEC_PER_SEC : NAN;

	if (!(amount > 0 && seconds > 0))
		return false;
	if (step->scale != SCALE_BLOCK)
		return amount >= per_second * fmax(seconds, step->scale == SCALE_PART ? 5 : 1);
	step->is_suspect |= amount >= per_second * fmin(seconds, 60);
	return false;
}

/* The same for a time, and a threshold of so many CPUs or tasks that spend it. */
bool is_loaded(struct step *step, const struct sheet *sheet, double ns, double least)
{
	return is_over(step, sheet, ns / NSEC_PER_SEC, least);
}

/* How many CPUs or tasks this time amounts to, on average. */
double load(const struct sheet *sheet, double ns)
{
	return sheet ? ns / as_real(sheet->elapsed_ns) : NAN;
}

struct part {
	struct value who;
	struct line line;
};

static int by_who(const void *a, const void *b)
{
	const struct part *left = a, *right = b;

	return value_compare(left->who, right->who);
}

/*
 * Sums the time of the calls @names by the column @key.  There is no culprit if the rows
 * cover less than half of the step, as in totals that were once at a higher detail.
 */
struct culprit culprit_of(struct step *step, enum question question, const char *key,
			  const char *names)
{
	const struct sheet *sheet = ask(step, question), *all = ask(step, ASK_HCALLS);
	struct culprit worst = {};
	struct part *parts;
	size_t count = 0;
	double ns = 0;

	if (!sheet || !all || 2 * as_real(sheet->elapsed_ns) < as_real(all->elapsed_ns))
		return worst;
	parts = pool_alloc(&step->page.pool, sheet->rows, sizeof(*parts));
	for_each_line(line, sheet)
		if (is_among(line, "name", names) && is_known(cell(line, key)) &&
		    !is_text(cell(line, key), "(other)"))
			parts[count++] = (struct part) { cell(line, key), line };
	qsort(parts, count, sizeof(*parts), by_who);
	for (size_t i = 0; i < count; i++) {
		ns = figure(parts[i].line, "total_ns") +
		     (i && !by_who(&parts[i - 1], &parts[i]) ? ns : 0);
		if (ns > worst.ns)
			worst = (struct culprit) { parts[i].line, ns };
	}
	worst.share = worst.ns / total(sheet, "total_ns", names);
	return worst;
}

/* No table has times by return code, so this takes each of the calls to last the mean. */
double time_of_some(struct step *step, const char *hcall, double calls)
{
	return calls * figure(largest(ask(step, ASK_HCALLS), "calls", hcall), "mean_ns");
}

/* The mean number of online CPUs. */
double cpu_count(struct step *step)
{
	struct line machine = first_line(ask(step, ASK_PARTITION));

	return load(machine.sheet, figure(machine, "online_ns"));
}

/* A threshold that grows with the machine: @share of its CPUs, and at least @least of them. */
double of_cpus(struct step *step, double share, double least)
{
	return fmax(share * cpu_count(step), least);
}
