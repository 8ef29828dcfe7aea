// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding, loading and unloading modules with libkmod, which only a build for POWER has.
 */
#include <errno.h>

#include "sources/setting.h"

#ifdef HAVE_LIBKMOD
#include <libkmod.h>

int run_kmod(const struct module *module, enum kmod_action action)
{
	struct kmod_ctx *context = must(kmod_new(NULL, NULL));
	struct kmod_module *handle;
	int err;

	kmod_set_log_priority(context, 0);
	err = kmod_module_new_from_name(context, module->name, &handle);
	if (!err) {
		if (action == KMOD_UNLOAD)
			err = kmod_module_remove_module(handle, 0);
		else if (!kmod_module_get_path(handle))
			err = -ENOENT;
		else if (action == KMOD_LOAD)
			err = kmod_module_probe_insert_module(handle, 0, NULL, NULL, NULL, NULL);
		kmod_module_unref(handle);
	}
	kmod_unref(context);
	return err;
}
#else
int run_kmod(const struct module *module, enum kmod_action action)
{
	return -EOPNOTSUPP;
}
#endif
