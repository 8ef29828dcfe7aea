// SPDX-License-Identifier: GPL-2.0-only
/*
 * The screen of "top".
 *
 * Only ASCII, bold and reverse video are used, so that a serial console will do.
 */
#define NCURSES_NOMACROS
#include <curses.h>
#include <setjmp.h>

#include "base/when.h"
#include "commands/top.h"

#define NOTE_LINES	3
#define ESCAPE_DELAY_MS	100

/* Lines are drawn from @y down.  Those above @first or from @end on are only counted. */
struct pane {
	int y, first, end;
};

void screen_close(void)
{
	if (!isendwin())
		endwin();
}

void screen_open(void)
{
	if (!newterm(getenv("TERM") ?: "vt100", stdout, stdin))
		die(EX_UNAVAILABLE, "unknown terminal '%s'; try TERM=vt100", getenv("TERM") ?: "");
	before_dying = screen_close;
	if (!tigetstr("cup"))
		die(EX_UNAVAILABLE,
		    "this terminal cannot move its cursor; try 'lparprof hcalls 1'");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	if (!getenv("ESCDELAY"))
		set_escdelay(ESCAPE_DELAY_MS);
}

static bool is_in_sight(const struct pane *pane)
{
	return pane->y >= pane->first && pane->y < pane->end;
}

static void draw_line(struct pane *pane, attr_t attributes, const char *shown)
{
	if (is_in_sight(pane) && wmove(stdscr, pane->y, 0) == OK) {
		char *text = must(strdup(shown));

		text_cut(text, MAX(COLS, 1));
		wattrset(stdscr, attributes);
		whline(stdscr, ' ' | attributes, COLS);
		waddstr(stdscr, text);
		free(text);
	}
	pane->y++;
}

static __printf(3, 4) void draw_text(struct pane *pane, attr_t attributes, const char *format, ...)
{
	char text[FIELD_LIMIT + 1], shown[TEXT_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	draw_line(pane, attributes, text_show(shown, text, text_locale_is_utf8()));
}

/* Breaks the text at spaces, so that none of it is cut. */
static void draw_paragraph(struct pane *pane, attr_t attributes, const char *text)
{
	while (*text) {
		size_t length = strlen(text);

		if (length > (size_t)COLS) {
			const char *space = memrchr(text, ' ', COLS + 1);

			length = space && space != text ? (size_t)(space - text) : length;
		}
		draw_text(pane, attributes, "%.*s", (int)length, text);
		text += length + strspn(text + length, " ");
	}
}

/* A column that has never been drawn has no widths yet. */
static struct known_width *known_width(struct top *top, const struct sheet *sheet, size_t index)
{
	const struct column *column = sheet->columns[index];
	struct known_width *known;

	for (size_t i = 0; i < top->width_count; i++) {
		known = &top->widths[i];
		if (known->column == column && !strcmp(known->sheet, sheet->spec.name))
			return known;
	}
	top->widths = grow(top->widths, top->width_count, sizeof(*top->widths));
	known = &top->widths[top->width_count++];
	*known = (struct known_width) { .column = column };
	snprintf(known->sheet, sizeof(known->sheet), "%s", sheet->spec.name);
	return known;
}

/* A column starts with room for any usual figure of its type, and never becomes narrower. */
static void lay_out(struct top *top, struct layout *layout, const struct sheet *sheet)
{
	static const size_t usual[COLUMN_BAR + 1] = {
		[COLUMN_COUNT] = 6, [COLUMN_NS] = 6, [COLUMN_RATE] = 5, [COLUMN_SHARE] = 6,
		[COLUMN_REAL] = 5,
	};

	layout_measure(layout, sheet);
	for (size_t i = 0; i < layout->count; i++) {
		struct known_width *known = known_width(top, sheet, layout->columns[i]);
		enum column_type type = known->column->type;
		size_t *width = type == COLUMN_COUNT && top->page.snapshot->is_interval ?
				&known->in_intervals : &known->width;

		*width = MAX(MAX(*width, layout->widths[i]), usual[type]);
		layout->widths[i] = *width;
	}
	layout_fit(layout, COLS);
}

/* As page_arrange(), but an optional column stays through an interval that has nothing in it. */
static void arrange(struct top *top)
{
	struct sheet *sheet = page_main_sheet(&top->page);
	struct sheet before = sheet ? *sheet : (struct sheet) {};
	size_t kept = 0, count = 0;

	/* --sort, --output and the sort keys are about the list, and not about an open row. */
	page_arrange(top->opened ? &(struct printer) {} : &top->job.printer, &top->page);
	if (!sheet || top->opened)
		return;
	sheet_sort(sheet, top->sort);
	if (sheet->is_chosen)
		return;
	for (size_t i = 0; i < before.shown_count; i++) {
		const struct known_width *known = known_width(top, sheet, before.shown[i]);
		bool is_kept = kept < sheet->shown_count && sheet->shown[kept] == before.shown[i];

		kept += is_kept;
		if (is_kept || known->width || known->in_intervals)
			before.shown[count++] = before.shown[i];
	}
	memcpy(sheet->shown, before.shown, sizeof(sheet->shown));
	sheet->shown_count = count;
}

static bool has_text(const struct sheet *sheet, size_t row, const char *wanted)
{
	char text[TEXT_SIZE];

	for (size_t i = 0; i < sheet->width; i++) {
		const struct column *column = sheet->columns[i];
		struct value cell = sheet_cell(sheet, row, i);

		if (!column_is_name(column) || !is_known(cell))
			continue;
		format_value(text, column->type, cell);
		if (!strcasecmp(text, wanted) ||
		    (cell.kind == VALUE_TEXT && strcasestr(text, wanted)))
			return true;
	}
	return false;
}

/* Keeps the rows that have the text in a name, or as the whole of a number such as a pid. */
static void apply_search(struct sheet *sheet, const char *wanted)
{
	size_t kept = 0;

	for (size_t row = 0; row < sheet->rows; row++)
		if (has_text(sheet, row, wanted))
			memmove(sheet_row(sheet, kept++), sheet_row(sheet, row),
				sheet->width * sizeof(*sheet->cells));
	if (sheet->rows)
		sheet->spec.empty = "No row has that text; Esc shows all.";
	sheet->rows = kept;
}

/* The summary of the CPUs goes above each view, except "cpus", which has its own. */
static void add_sheets(struct top *top)
{
	struct context ctx = view_context(&cpus_view, &top->job.query, &top->page);

	if (ctx.capture && top->view != &cpus_view && !top->opened)
		cpus_view.report(&ctx);
	ctx = view_context(top->view, &top->job.query, &top->page);
	if (top->opened && ctx.capture)
		top->view->drill(&ctx, top->opened);
	else
		view_build(top->view, &top->job.query, &top->page);
}

static jmp_buf view_has_failed;

static __noreturn void leave_view(void)
{
	longjmp(view_has_failed, 1);
}

/*
 * Returns why there are no figures to show, or NULL.  A view ends the program if its input
 * lacks a table; but the next step of a recording may have it, so here that only leaves the view.
 */
static const char *build_page(struct top *top)
{
	page_free(&top->page);
	page_init(&top->page, top->view->name, feed_snapshot(&top->feed));
	if (top->page.snapshot->is_gap)
		return "Nothing was recorded here, so nothing is known of this time.";
	if (setjmp(view_has_failed)) {
		before_dying = screen_close;
		page_free(&top->page);
		page_init(&top->page, top->view->name, feed_snapshot(&top->feed));
		return pool_printf(&top->page.pool, "Not in this step: %s", failure());
	}
	if (top->feed.kind == FEED_RECORDED)
		before_dying = leave_view;
	add_sheets(top);
	before_dying = screen_close;
	arrange(top);
	return NULL;
}

const char *top_sort_order(const struct top *top, const struct sheet *sheet)
{
	return top->sort[0] ? top->sort : top->job.printer.sort ?: sheet->spec.sort ?: "";
}

static void draw_title(struct top *top, struct pane *pane, const struct sheet *list)
{
	const char *order = list ? top_sort_order(top, list) : "", *state = "";

	if (top->feed.kind == FEED_LIVE && top->feed.is_paused)
		state = " (paused)";
	if (top->feed.kind == FEED_RECORDED && !top->feed.is_paused)
		state = " (playing)";
	draw_text(pane, A_BOLD, "%s%s  %s%s%s", top->view->name, state, page_heading(&top->page),
		  *order ? "  by " : "", order);
}

/* One line on the step of a recording: its length, what it lacks, and its worst stall. */
static void draw_step(struct top *top, struct pane *pane)
{
	const struct snapshot *snapshot = top->page.snapshot;
	struct pool *pool = &top->page.pool;
	u64 step_ns = top->feed.step_ns;
	const char *line = "each interval";
	struct value ns;
	size_t count;
	struct rows stall = longest_stall(snapshot, &count, &ns);

	if (top->feed.shows_totals)
		line = "the whole span";
	else if (step_ns % (60 * NSEC_PER_SEC))
		line = pool_printf(pool, "steps of %gs", step_ns / 1e9);
	else if (step_ns)
		line = pool_printf(pool, "steps of %llum", step_ns / (60 * NSEC_PER_SEC));
	if (snapshot->gap_ns)
		line = pool_printf(pool, "%s  GAP of %s", line,
				   format_ns(pool, number(snapshot->gap_ns)));
	if (count)
		line = pool_printf(pool, "%s  STALLS %zu, longest %s: %s %s by %s", line, count,
				   format_ns(pool, ns), as_text(get(stall, "kind")),
				   as_text(get(stall, "name")), as_text(get(stall, "comm")));
	draw_text(pane, snapshot->gap_ns || count ? A_REVERSE : A_NORMAL, "%s", line);
}

/* The list scrolls under its headings, to keep the selected row in sight. */
static void draw_list(struct top *top, struct pane *pane, const struct sheet *sheet)
{
	size_t rows = sheet_shown_rows(sheet), room = MAX(pane->end - pane->y - 1, 1);

	top->selected = MIN(top->selected, MAX(rows, 1) - 1);
	top->scroll = MIN(top->scroll, top->selected);
	if (top->selected >= top->scroll + room)
		top->scroll = top->selected - room + 1;
	lay_out(top, &top->layout, sheet);
	draw_line(pane, A_BOLD, layout_line(&top->layout, LAYOUT_HEADINGS));
	for (size_t row = top->scroll; row < rows && pane->y < pane->end; row++)
		draw_line(pane, row == top->selected ? A_REVERSE : A_NORMAL,
			  layout_line(&top->layout, row));
	if (!rows && sheet->spec.empty)
		draw_paragraph(pane, A_NORMAL, sheet->spec.empty);
}

static void draw_sheet(struct top *top, struct pane *pane, const struct sheet *sheet)
{
	size_t rows = sheet_shown_rows(sheet);
	struct layout layout;

	if (!sheet->rows) {
		draw_text(pane, A_NORMAL, "%s", sheet->spec.empty ?: "");
		return;
	}
	lay_out(top, &layout, sheet);
	draw_line(pane, A_BOLD, layout_line(&layout, LAYOUT_HEADINGS));
	for (size_t row = 0; row < rows; row++)
		draw_line(pane, A_NORMAL, is_in_sight(pane) ? layout_line(&layout, row) : "");
	if (rows < sheet->rows)
		draw_text(pane, A_NORMAL, "... %zu more", sheet->rows - rows);
}

static void draw_opened(struct top *top, struct pane *pane)
{
	for (const struct sheet *sheet = top->page.sheets; sheet; sheet = sheet->next) {
		draw_sheet(top, pane, sheet);
		pane->y += !!sheet->next;
	}
}

static void draw_help(struct top *top, struct pane *pane)
{
	static const struct {
		const char *keys, *help;
		unsigned int kinds;
	} keys[] = {
		{ "j k Space b g G", "move by a row, by a screen, or to either end", ~0 },
		{ "< > r", "sort by the column to the left or right; reverse", ~0 },
		{ "/", "show only the rows with a text; Esc shows all again", ~0 },
		{ "Enter", "open the row", ~0 },
		{ "Tab", "the next view, unless one was named", ~0 },
		{ "t", "totals instead of intervals", 1 << FEED_LIVE },
		{ "p", "pause", 1 << FEED_LIVE },
		{ "] [", "one step forward or back; so do . and ,", 1 << FEED_RECORDED },
		{ "s S", "the next stall, or the one before", 1 << FEED_RECORDED },
		{ "@", "go to a time, such as 03:12, +5m or -1h", 1 << FEED_RECORDED },
		{ "} {", "the end or the start of the recording", 1 << FEED_RECORDED },
		{ "+ -", "longer or shorter steps", 1 << FEED_RECORDED },
		{ "t", "the whole span instead of a step", 1 << FEED_RECORDED },
		{ "p", "play, at a step a second", 1 << FEED_RECORDED },
		{ "q", "close what is open, or quit", ~0 },
	};

	draw_text(pane, A_BOLD, "KEYS");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].kinds & 1 << top->feed.kind)
			draw_text(pane, A_NORMAL, "%-16s %s", keys[i].keys, keys[i].help);
	for (const struct sheet *sheet = top->page.sheets; sheet; sheet = sheet->next) {
		pane->y++;
		draw_text(pane, A_BOLD, "COLUMNS of %s", sheet->spec.name);
		for (size_t i = 0; i < sheet->shown_count; i++) {
			const struct column *column = sheet->columns[sheet->shown[i]];

			if (column->type != COLUMN_BAR)
				draw_text(pane, A_NORMAL, "%-16s %s", column->heading,
					  column->help);
		}
	}
	if (top->page.note_count) {
		pane->y++;
		draw_text(pane, A_BOLD, "NOTES");
	}
	for (size_t i = 0; i < top->page.note_count; i++)
		draw_paragraph(pane, A_NORMAL, top->page.notes[i]);
}

/* Draws once out of sight to count the lines, so that scrolling stops at the last. */
static void draw_scrolled(struct top *top, struct pane *pane,
			  void (*draw)(struct top *top, struct pane *pane))
{
	size_t room = MAX(pane->end - pane->y, 1);
	struct pane unseen = {};

	draw(top, &unseen);
	top->scroll = MIN(top->scroll, MAX((size_t)unseen.y, room) - room);
	pane->first = pane->y;
	pane->y -= top->scroll;
	draw(top, pane);
}

static void draw_meaning(struct pane *pane, const struct sheet *sheet, size_t row)
{
	const char *meaning = sheet && row < sheet->rows ? row_meaning(sheet, row) : NULL;
	struct value result = meaning ? sheet_find(sheet, row, "result") : unknown();

	if (meaning)
		draw_text(pane, A_BOLD, "%s: %s",
			  as_text(is_known(sheet_find(sheet, row, "outcome")) ? result :
				  sheet_find(sheet, row, "name")), meaning);
}

/* The last notes are shown, because those about lost events come last and matter most. */
static void draw_notes(struct pane *pane, const struct page *page, size_t lines)
{
	size_t hidden = page->note_count - lines;

	for (size_t i = hidden; i < page->note_count; i++)
		if (i == hidden && hidden)
			draw_text(pane, A_NORMAL, "note (%zu more under ?): %s", hidden,
				  page->notes[i]);
		else
			draw_text(pane, A_NORMAL, "note: %s", page->notes[i]);
}

static void draw_keys(struct top *top, struct pane *pane)
{
	static const char *const about_time[] = {
		[FEED_FIXED] = "  </> sort",
		[FEED_LIVE] = "  </> sort  t totals  p pause",
		[FEED_RECORDED] = "  [/] step  s stall  @ time",
	};

	if (top->prompt)
		draw_text(pane, A_BOLD, "%s: %s_", top->prompt == '/' ? "search" : "go to",
			  top->typed);
	else if (*top->message)
		draw_text(pane, A_BOLD | A_REVERSE, "%s", top->message);
	else if (top->shows_help)
		draw_text(pane, A_REVERSE, "q back  j/k scroll");
	else if (top->opened)
		draw_text(pane, A_REVERSE, "q back  j/k scroll  ? help");
	else
		draw_text(pane, A_REVERSE, "q quit  ? help  / search%s%s%s",
			  about_time[top->feed.kind], top->view->drill ? "  Enter open" : "",
			  top->job.view ? "" : "  Tab view");
}

static void draw_figures(struct top *top, struct pane *pane, struct sheet *list,
			 const char *why_not)
{
	size_t rows = list ? list->rows : 0;

	if (why_not) {
		pane->y++;
		draw_paragraph(pane, A_BOLD, why_not);
		return;
	}
	if (top->opened) {
		pane->y++;
		draw_scrolled(top, pane, draw_opened);
		return;
	}
	for (struct sheet *each = top->page.sheets; each != list; each = each->next) {
		draw_sheet(top, pane, each);
		pane->y++;
	}
	if (list && *top->search) {
		apply_search(list, top->search);
		draw_text(pane, A_NORMAL, "%zu of %zu rows have '%s'", list->rows, rows,
			  top->search);
	}
	if (list)
		draw_list(top, pane, list);
}

void screen_draw(struct top *top)
{
	struct pane pane = { .end = LINES - 1 };
	const char *why_not = build_page(top);
	struct sheet *list;
	size_t notes;

	list = top->opened ? NULL : page_main_sheet(&top->page);
	notes = MIN(top->page.note_count, MIN(NOTE_LINES, (size_t)LINES / 8));
	top->layout.count = 0;
	werase(stdscr);
	draw_title(top, &pane, list);
	if (top->shows_help) {
		draw_scrolled(top, &pane, draw_help);
	} else {
		bool has_meaning = LINES >= 12;

		if (top->feed.kind == FEED_RECORDED)
			draw_step(top, &pane);
		pane.end -= notes + has_meaning;
		draw_figures(top, &pane, list, why_not);
		pane = (struct pane) { pane.end, 1, LINES - 1 };
		if (has_meaning)
			draw_meaning(&pane, top->opened ?: list, top->opened ? 0 : top->selected);
		pane.y = pane.end - notes;
		draw_notes(&pane, &top->page, notes);
	}
	pane = (struct pane) { MAX(LINES - 1, 1), 0, LINES };
	draw_keys(top, &pane);
	wrefresh(stdscr);
}
