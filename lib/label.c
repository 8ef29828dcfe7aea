// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hash.h>
#include <linux/slab.h>

#include "label.h"
#include "symbol.h"

#define CACHE_BITS	10

struct label {
	struct rb_node node;
	struct list_head unheld;
	unsigned int holders;
	char text[] __aligned(2);	/* a stack's word may have bit 0 set besides */
};

static struct rb_root labels;
static LIST_HEAD(unheld_labels);
static size_t label_bytes;

/* Looking up a symbol takes microseconds, and stacks have most of their frames in common. */
static struct {
	unsigned long address;
	u64 label;
} cache[1 << CACHE_BITS];

static int compare(const void *text, const struct rb_node *node)
{
	return strcmp(text, rb_entry(node, struct label, node)->text);
}

static bool less(struct rb_node *a, const struct rb_node *b)
{
	return compare(rb_entry(a, struct label, node)->text, b) < 0;
}

static size_t bytes_for(const char *text)
{
	return kmalloc_size_roundup(sizeof(struct label) + strlen(text) + 1);
}

/* A new label is made only if all of them then take @bytes at most. */
u64 lp_label_within(const char *text, size_t bytes)
{
	struct rb_node *node = rb_find(text, &labels, compare);
	struct label *label = NULL;

	if (node)
		return (u64)rb_entry(node, struct label, node)->text;
	if (label_bytes + bytes_for(text) <= bytes)
		label = kzalloc(bytes_for(text), GFP_KERNEL | __GFP_NOWARN);
	if (!label)
		return LP_KEY_OTHER;
	memcpy(label->text, text, strlen(text));
	rb_add(&label->node, &labels, less);
	list_add(&label->unheld, &unheld_labels);
	label_bytes += bytes_for(text);
	return (u64)label->text;
}

u64 lp_label(const char *text)
{
	return lp_label_within(text, LP_LABEL_BYTES);
}

/* From the two words of lp_comm_word(). */
u64 lp_label_comm(u64 first_word, u64 second_word)
{
	const u64 words[] = { first_word, second_word, 0 };

	return lp_label((const char *)words);
}

/* The function at a code address, as symbol.h names it.  0 is unknown. */
u64 lp_label_address(unsigned long address)
{
	typeof(cache[0]) *cached = &cache[hash_long(address, CACHE_BITS)];
	char text[MODULE_NAME_LEN + 256];
	u64 label;

	if (!address)
		return LP_KEY_UNKNOWN;
	if (cached->address == address)
		return cached->label;
	lp_symbol_format(text, sizeof(text), address, false);
	label = lp_label(text);
	if (label != LP_KEY_OTHER) {
		lp_label_hold(label);
		lp_label_drop(cached->label);
		cached->address = address;
		cached->label = label;
	}
	return label;
}

/* For when a module's code is about to be freed, and before the last sweep. */
void lp_labels_forget_addresses(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache); i++)
		lp_label_drop(cache[i].label);
	memset(cache, 0, sizeof(cache));
}

static struct label *label_of(u64 label)
{
	return lp_label_text(label) ? (void *)label - offsetof(struct label, text) : NULL;
}

void lp_label_hold(u64 label)
{
	struct label *held = label_of(label);

	if (held && !held->holders++)
		list_del(&held->unheld);
}

/* The label can still be used until the next sweep. */
void lp_label_drop(u64 label)
{
	struct label *held = label_of(label);

	if (held && !--held->holders)
		list_add(&held->unheld, &unheld_labels);
}

/* Free the labels that nothing holds. */
void lp_labels_sweep(void)
{
	struct label *label, *next;

	list_for_each_entry_safe(label, next, &unheld_labels, unheld) {
		label_bytes -= bytes_for(label->text);
		rb_erase(&label->node, &labels);
		kfree(label);
		cond_resched();
	}
	INIT_LIST_HEAD(&unheld_labels);
}

size_t lp_labels_bytes(void)
{
	return label_bytes;
}
