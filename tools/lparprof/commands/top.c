// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof top": its keys, and the loop that waits for them.
 *
 * Every key has a plain character too, so that a serial console will do.
 */
#define NCURSES_NOMACROS
#include <curses.h>
#include <signal.h>
#include <unistd.h>

#include "commands/top.h"

#define ESCAPE		033
#define CONTROL(letter)	((letter) & 037)

static void open_row(struct top *top)
{
	const struct sheet *sheet = page_main_sheet(&top->page);
	struct pool *pool = &top->opened_pool;

	if (top->opened || !top->view->drill || !sheet || top->selected >= sheet_shown_rows(sheet))
		return;
	top->opened = pool_alloc(pool, 1, sizeof(*sheet));
	*top->opened = *sheet;
	top->opened->rows = 1;
	top->opened->cells = pool_alloc(pool, sheet->width, sizeof(*sheet->cells));
	for (size_t i = 0; i < sheet->width; i++) {
		struct value cell = sheet_cell(sheet, top->selected, i);

		if (cell.kind == VALUE_TEXT)
			cell = string(pool_printf(pool, "%s", cell.text));
		top->opened->cells[i] = cell_of(pool, cell);
	}
	top->scroll = 0;
	top->settings = settings_mark();
	need_tables(&top->job.reader, top->view->module, top->view->drill_tables);
	if (top->view->drill_detail)
		need_level(&top->job.reader, top->view->module, "detail", top->view->drill_detail);
	/* An open row sums its intervals, as one has too few calls for a histogram. */
	top->feed.accumulates = true;
	feed_reread(&top->feed, &top->job);
}

static void close_row(struct top *top)
{
	settings_release(top->settings);
	pool_free(&top->opened_pool);
	top->opened = NULL;
	top->feed.accumulates = false;
	top->scroll = 0;
}

static void show_view(struct top *top, const struct view *view)
{
	bool is_by_cpu = view == &cpus_view;

	top->view = view;
	top->sort[0] = '\0';
	top->search[0] = '\0';
	top->selected = 0;
	if (top->feed.kind == FEED_RECORDED && top->job.reader.needs_each_cpu != is_by_cpu) {
		top->job.reader.needs_each_cpu = is_by_cpu;
		feed_reread(&top->feed, &top->job);
	}
}

static void next_view(struct top *top, int step)
{
	const struct snapshot *snapshot = feed_snapshot(&top->feed);
	size_t count = 0, at = 0;

	for (; views[count]; count++)
		if (views[count] == top->view)
			at = count;
	for (size_t i = 0; i < count && !top->job.view && !top->opened; i++) {
		const struct capture *capture;

		at = (at + count + step) % count;
		capture = view_capture(views[at], snapshot);
		if (capture && optional_table(capture, views[at]->table)) {
			show_view(top, views[at]);
			break;
		}
	}
}

/* Sort by the column @step places further; by 0 places, the other way round. */
static void move_sort(struct top *top, int step)
{
	const struct sheet *sheet = page_main_sheet(&top->page);
	size_t count = top->layout.count, at = 0;
	const struct column *column;
	char name[WORD_SIZE] = "";
	const char *order, *bare;
	bool rising;

	if (!sheet || !count)
		return;
	order = top_sort_order(top, sheet);
	next_word(&order, name);
	bare = name + (*name == '+' || *name == '-');
	for (size_t i = 0; i < count; i++) {
		column = sheet->columns[top->layout.columns[i]];
		if (!strcasecmp(bare, column->key) || !strcasecmp(bare, column->heading))
			at = i;
	}
	column = sheet->columns[top->layout.columns[(at + count + step) % count]];
	rising = *name == '+' || (*name != '-' && column_is_name(column));
	snprintf(top->sort, sizeof(top->sort), "%s%s", step ? "" : rising ? "-" : "+", column->key);
}

static void move_by(struct top *top, long lines)
{
	size_t *place = top->opened || top->shows_help ? &top->scroll : &top->selected;

	*place = MAX((long)*place + lines, 0);
}

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == 0177 || key == '\b';
}

static void tell_failure(struct top *top)
{
	snprintf(top->message, sizeof(top->message), "%s", failure());
}

static void ask(struct top *top, int key)
{
	top->prompt = key;
	top->typed[0] = '\0';
}

/* A search takes effect while it is typed, and a time on Enter. */
static void type(struct top *top, int key)
{
	size_t length = strlen(top->typed);
	int prompt = top->prompt;

	if (key == ESCAPE || key == CONTROL('U')) {
		length = 0;
	} else if (is_backspace(key)) {
		/* A character of UTF-8 goes with all of its bytes. */
		while (length && (top->typed[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UCHAR_MAX && length < TYPED_SIZE - 1) {
		top->typed[length++] = key;
	}
	top->typed[length] = '\0';
	if (key == ESCAPE || is_enter(key))
		top->prompt = 0;

	if (prompt == '/') {
		memcpy(top->search, top->typed, sizeof(top->search));
		top->selected = 0;
	} else if (is_enter(key) && length &&
		   !feed_go_to_text(&top->feed, &top->job, top->typed)) {
		tell_failure(top);
	}
}

/* Returns false if the key is none of these. */
static bool handle_movement(struct top *top, int key)
{
	if (key == 'j' || key == KEY_DOWN || key == 'k' || key == KEY_UP)
		move_by(top, key == 'j' || key == KEY_DOWN ? 1 : -1);
	else if (key == ' ' || key == KEY_NPAGE || key == 'b' || key == KEY_PPAGE)
		move_by(top, (key == ' ' || key == KEY_NPAGE ? 1 : -1) * MAX(LINES - 9, 1));
	else if (key == 'G' || key == KEY_END || key == 'g' || key == KEY_HOME)
		move_by(top, key == 'G' || key == KEY_END ? INT32_MAX / 2 : -INT32_MAX);
	else if (key == CONTROL('L') || key == KEY_RESIZE)
		clearok(stdscr, true);
	else
		return false;
	return true;
}

/* Returns fail() if the move is not possible. */
static bool handle_replay(struct top *top, int key)
{
	struct feed *feed = &top->feed;

	if (feed->kind != FEED_RECORDED)
		return fail("that key is for a recording; try 'lparprof top --from -1h'");
	feed->is_paused = true;
	if (strchr("].[,", key))
		return feed_step(feed, &top->job, strchr("].", key) ? 1 : -1);
	if (strchr("sS", key))
		return feed_find_stall(feed, &top->job, key == 's' ? 1 : -1);
	if (strchr("+=-", key))
		return feed_zoom(feed, &top->job, key == '-' ? -1 : 1);
	if (key == '@')
		ask(top, key);
	else
		feed_go(feed, &top->job, key == '{' ? 0 : top->job.reader.last_ns);
	return true;
}

static void go_back(struct top *top)
{
	if (top->opened)
		close_row(top);
	else
		top->search[0] = '\0';
}

static void handle_command(struct top *top, int key)
{
	if (key == 'q' || key == ESCAPE || is_backspace(key)) {
		go_back(top);
	} else if (key == '?' || key == 'h' || key == KEY_F(1)) {
		top->shows_help = true;
		top->scroll = 0;
	} else if (key == '/' && !top->opened) {
		top->search[0] = '\0';
		ask(top, key);
	} else if (is_enter(key)) {
		open_row(top);
	} else if (key == '>' || key == KEY_RIGHT || key == '<' || key == KEY_LEFT) {
		move_sort(top, key == '>' || key == KEY_RIGHT ? 1 : -1);
	} else if (key == 'r') {
		move_sort(top, 0);
	} else if (key == '\t' || key == KEY_BTAB) {
		next_view(top, key == '\t' ? 1 : -1);
	} else if (key == 't') {
		feed_toggle_totals(&top->feed, &top->job);
	} else if (key == 'p') {
		top->feed.is_paused = !top->feed.is_paused;
	} else if (key > 0 && key <= '~' && strchr("].[,sS+=-@{}", key) &&
		   !handle_replay(top, key)) {
		tell_failure(top);
	}
}

/* Returns false to quit. */
static bool handle_key(struct top *top, int key)
{
	top->message[0] = '\0';
	if (top->prompt) {
		type(top, key);
	} else if (handle_movement(top, key)) {
		return true;
	} else if (top->shows_help) {
		top->shows_help = false;
		top->scroll = 0;
	} else if (key != 'q' || top->opened) {
		handle_command(top, key);
	} else {
		return false;
	}
	return true;
}

static void loop(struct top *top)
{
	struct feed *feed = &top->feed;
	sigset_t resize;
	u64 done = 0;

	/* A resize between wgetch() and the sleep would wake nobody, so it has to wait. */
	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	sigprocmask(SIG_BLOCK, &resize, NULL);

	while (!is_stopping()) {
		bool moves = feed->kind != FEED_FIXED && !feed->is_paused;
		int key;

		screen_draw(top);
		key = wgetch(stdscr);
		if (key != ERR && !handle_key(top, key))
			return;
		if (key != ERR)
			continue;
		if (!wait_until(moves ? feed->deadline_ns : INT64_MAX, STDIN_FILENO))
			continue;
		if (top->job.timing.count && done++ == top->job.timing.count)
			return;
		feed_tick(feed, &top->job);
	}
}

static int run_top(const struct options *options)
{
	struct top top = { .job = job_new(options), .view = options->view ?: &hcalls_view };
	struct job *job = &top.job;

	if (job->timing.command)
		die(EX_USAGE, "'top' runs no command; try 'lparprof -- %s'", *job->timing.command);
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		die(EX_USAGE, "'top' needs a terminal; try 'lparprof hcalls 1'");
	feed_start(&top.feed, job, options);
	if (!view_capture(top.view, feed_snapshot(&top.feed)))
		next_view(&top, 1);
	signals_defer(true);
	screen_open();
	loop(&top);
	screen_close();
	page_free(&top.page);
	feed_free(&top.feed);
	pool_free(&top.opened_pool);
	free(top.widths);
	return 0;
}

const struct command top_command = {
	.name = "top",
	.operands = "[interval [count]]",
	.summary = "a screen that follows this machine, or steps through a recording",
	.examples = "lparprof top                     every two seconds; ? shows the keys\n"
		    "lparprof top hcalls --by task 1  one view, with its options\n"
		    "lparprof top --from 03:12        last night, step by step; s finds a stall\n"
		    "lparprof top --input slow.json   look around in a snapshot",
	.takes = TAKES_INPUT | TAKES_TIME,
	.takes_view = true,
	.run = run_top,
};
