// SPDX-License-Identifier: GPL-2.0-only
/*
 * A token is known for as long as a page has its entry, and for a while after that, since
 * a task may carry one from the beginning of a long wait to its end.
 */
#include <linux/slab.h>

#include "stack.h"
#include "symbol.h"
#include "token.h"

#define MOST_FRAMES 128U

/* Stacks are long and many, and must leave room for the names of tasks and cgroups. */
#define STACK_BYTES (LP_LABEL_BYTES / 4 * 3)

struct token {
	struct rb_node node;
	struct list_head spare;
	u64 value;
	u64 label;
	unsigned int shape;
	unsigned int pages;
};

static struct rb_root tokens;
static LIST_HEAD(spare_tokens);	/* those that no page has, oldest first */
static unsigned int token_count, spare_count;

/* Where names are put together.  A field of a table has 4,095 bytes at most. */
static char text[4000];

static int compare(const void *key, const struct rb_node *node)
{
	const struct token *a = key, *b = rb_entry(node, struct token, node);

	return a->value != b->value ? (a->value < b->value ? -1 : 1) : a->shape - b->shape;
}

static bool less(struct rb_node *a, const struct rb_node *b)
{
	return compare(rb_entry(a, struct token, node), b) < 0;
}

static struct token *find_token(unsigned int shape, u64 value)
{
	const struct token key = { .value = value, .shape = shape };

	return rb_entry_safe(rb_find(&key, &tokens, compare), struct token, node);
}

static char *prepend(char *start, const char *part, size_t length)
{
	return memcpy(start - length, part, length);
}

/* A path that was cut short starts with "...", in place of the slash. */
static u64 label_path(const char *names)
{
	char *start = &text[sizeof(text) - 1];

	if (!*names)
		return lp_label("/");
	while (*names) {
		size_t length = strcspn(names, "/");

		start = prepend(start, names, length);
		names += length;
		if (!*names)
			return lp_label(prepend(start, "...", 3));
		start = prepend(start, names++, 1);
	}
	return lp_label(start);
}

/* Put a frame's name in its place, as symbol.h describes, so that the labels' cache is used. */
static unsigned long retire(unsigned long ip)
{
	const char *name = NULL;

	if (ip & LP_ADDRESS_LIVE)
		name = lp_label_text(lp_label_address((ip & ~LP_STACK_LINK) - 1));
	return name ? ((unsigned long)name & ~LP_ADDRESS_LIVE) | (ip & LP_STACK_LINK) : ip;
}

/* The text that a table would have.  If that is too long, the outer frames are left out. */
static u64 label_stack(const unsigned long *addresses, unsigned int depth)
{
	static const char more[] = "(more);";
	static unsigned long ips[MOST_FRAMES];
	char *start = text + strlen(more);
	struct seq_file m = { .buf = start, .size = sizeof(text) - sizeof(more) };

	if (!depth)
		return LP_KEY_UNKNOWN;
	depth = min(depth, MOST_FRAMES);
	for (unsigned int i = 0; i < depth; i++)
		ips[i] = retire(addresses[i]);
	lp_put_stack(&m, ips, depth);
	while (seq_has_overflowed(&m)) {
		start = memcpy(text, more, strlen(more));
		m.count = 0;
		lp_put_stack(&m, ips, --depth);
	}
	m.buf[m.count] = '\0';
	return lp_label_within(start, STACK_BYTES);
}

static void name_token(struct token *token, const struct lp_entry *entry)
{
	size_t words = (entry->bytes - sizeof(*entry)) / sizeof(u64) - 1;
	const void *data = &entry->word[1];

	token->label = entry->shape == LP_SHAPE_STACK ? label_stack(data, words) : label_path(data);
	lp_label_hold(token->label);
}

/* One that gets no label is kept too, so that nobody searches the books for it. */
static struct token *new_token(const struct lp_entry *entry)
{
	struct token *token = kzalloc(sizeof(*token), GFP_KERNEL | __GFP_NOWARN);

	if (!token)
		return NULL;
	token->value = entry->word[0];
	token->shape = entry->shape;
	token->label = LP_KEY_OTHER;
	rb_add(&token->node, &tokens, less);
	token_count++;
	return token;
}

/* Name the stack or cgroup in a page's @entry, unless another page has it too. */
void lp_token_learn(struct lp_entry *entry)
{
	struct token *token = find_token(entry->shape, entry->word[0]);

	if (!token) {
		token = new_token(entry);
	} else if (!token->pages) {
		list_del(&token->spare);
		spare_count--;
	}
	if (token) {
		if (token->label == LP_KEY_OTHER)
			name_token(token, entry);
		token->pages++;
		entry->is_known = true;
	}
}

/* The page that has @entry is about to be emptied. */
void lp_token_release(struct lp_entry *entry)
{
	struct token *token = entry->is_known ? find_token(entry->shape, entry->word[0]) : NULL;

	if (token && !--token->pages) {
		list_add_tail(&token->spare, &spare_tokens);
		spare_count++;
	}
}

/* Return: whether the token is known.  If it is not, @label is LP_KEY_OTHER. */
bool lp_token_label(unsigned int shape, u64 token, u64 *label)
{
	const struct token *known = find_token(shape, token);

	*label = known ? known->label : LP_KEY_OTHER;
	return known;
}

/* Forget the tokens that no page has, but for the newest @spare. */
void lp_tokens_trim(unsigned int spare)
{
	for (; spare_count > spare; spare_count--) {
		struct token *token = list_first_entry(&spare_tokens, struct token, spare);

		list_del(&token->spare);
		rb_erase(&token->node, &tokens);
		lp_label_drop(token->label);
		kfree(token);
		token_count--;
		cond_resched();
	}
}

size_t lp_tokens_bytes(void)
{
	return token_count * kmalloc_size_roundup(sizeof(struct token));
}
