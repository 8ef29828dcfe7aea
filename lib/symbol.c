// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "symbol.h"

struct lp_name {
	struct rb_node node;
	char text[];
};

static int lp_name_compare(const void *text, const struct rb_node *node)
{
	return strcmp(text, rb_entry(node, struct lp_name, node)->text);
}

static bool lp_name_less(struct rb_node *a, const struct rb_node *b)
{
	return lp_name_compare(rb_entry(a, struct lp_name, node)->text, b) < 0;
}

/* The one copy of @text, or NULL without memory.  May sleep. */
static const char *lp_names_intern(struct lp_names *names, const char *text)
{
	struct rb_node *node = rb_find(text, &names->root, lp_name_compare);
	size_t size = strlen(text) + 1;
	struct lp_name *name;

	if (node)
		return rb_entry(node, struct lp_name, node)->text;
	name = kmalloc(struct_size(name, text, size), GFP_KERNEL | __GFP_NOWARN);
	if (!name)
		return NULL;
	memcpy(name->text, text, size);
	rb_add(&name->node, &names->root, lp_name_less);
	names->bytes += kmalloc_size_roundup(struct_size(name, text, size));
	return name->text;
}

/* Call only once no row holds a retired address. */
void lp_names_clear(struct lp_names *names)
{
	struct lp_name *name, *next;

	rbtree_postorder_for_each_entry_safe(name, next, &names->root, node)
		kfree(name);
	names->root = RB_ROOT;
	names->bytes = 0;
}

/* Write the name of a live address.  Safe in any context. */
void lp_symbol_format(char *text, size_t size, unsigned long address, bool offset)
{
	char symbol[KSYM_SYMBOL_LEN];
	const char *module;

	/* It gives "symbol+offset/size [module]", or a bare number. */
	sprint_symbol(symbol, address);
	if (symbol[0] == '0') {
		strscpy(text, LP_UNKNOWN_SYMBOL, size);
		return;
	}
	module = strchr(symbol, '[');
	snprintf(text, size, "%.*s%s%.*s", module ? (int)strcspn(module + 1, " ]") : 0,
		 module ? module + 1 : "", module ? ":" : "",
		 (int)strcspn(symbol, offset ? "/" : "+"), symbol);
}

/* The name that a retired address stands for, or NULL. */
const char *lp_retired_name(u64 address)
{
	if (address >> 62 != 1)
		return NULL;
	return (const char *)(address | LP_ADDRESS_LIVE);
}

/* The name of a recorded address, live or retired; NULL without memory.  May sleep. */
const char *lp_address_name(struct lp_names *names, u64 address)
{
	char text[MODULE_NAME_LEN + 256];

	if (lp_retired_name(address))
		return lp_retired_name(address);
	lp_symbol_format(text, sizeof(text), address, names->offsets);
	return lp_names_intern(names, text);
}

/* Whether a module notifier's @state means that some of the module's memory will be freed. */
bool lp_module_retires(unsigned long state)
{
	return state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING;
}

/* Whether @address is in that memory.  A module that goes live loses its init sections. */
bool lp_address_goes(u64 address, const struct module *mod, unsigned long state)
{
	return within_module_init(address, mod) ||
	       (state == MODULE_STATE_GOING && within_module_core(address, mod));
}
