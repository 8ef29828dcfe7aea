# SPDX-License-Identifier: GPL-2.0-only
#
# What compat.h needs to know.  The headers are asked, not the version, since
# distributions backport.

# $(call have,MACRO,HEADER,TEXT)
have = $(shell grep -qsF '$(3)' $(srctree)/$(2) && echo -DLP_HAVE_$(1))

compat-flags := \
	$(call have,HRTIMER_SETUP,include/linux/hrtimer.h,void hrtimer_setup) \
	$(call have,SYSRQ_U8,include/linux/sysrq.h,u8 key) \
	$(call have,TEXT_PATCHING_H,arch/powerpc/include/asm/text-patching.h,ppc_function_entry) \
	$(call have,TIMER_DESTROY,include/linux/timer.h,timer_destroy_on_stack) \
	$(call have,TRACEPOINT_EXT,include/linux/tracepoint-defs.h,struct tracepoint_ext) \
	$(call have,U128,include/linux/types.h,u128)
