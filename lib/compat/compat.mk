# SPDX-License-Identifier: GPL-2.0-only
#
# For the top Kbuild: finds out what the kernel has, and puts compat.h ahead of every
# source file.  The compiler looks in include/ last, for headers that the kernel lacks.

subdir-ccflags-y += -include $(src)/lib/compat/compat.h -idirafter $(src)/lib/compat/include

ifneq ($(filter -std=gnu89,$(KBUILD_CFLAGS)),)
subdir-ccflags-y += -std=gnu11 -Wno-shift-negative-value
endif

# The guard keeps compat.h out.  An error inside a macro must name the line that uses it.
probe-flags = $(c_flags) -D_LPARPROF_COMPAT_H -Wno-error -Wno-missing-prototypes \
	      $(call cc-option,-ftrack-macro-expansion=0) $(call cc-option,-fdiagnostics-color=never)

quiet_cmd_features = PROBE   Linux $(KERNELRELEASE)
      cmd_features = $(CONFIG_SHELL) $< $(KERNELRELEASE) $@ $(CC) $(probe-flags)

$(obj)/generated/features.h: $(addprefix $(src)/lib/compat/,probe.sh features) FORCE
	$(call if_changed_dep,features)

$(addprefix $(obj)/,$(patsubst %/,%,$(obj-m))): $(obj)/generated/features.h

targets += generated/features.h
clean-files += generated/features.c
