# SPDX-License-Identifier: GPL-2.0-only
#
# "make modules" runs kbuild on a tree of links to the sources, to which it
# adds generated/: the outcome of Kconfig.

include $(src)/generated/auto.conf
include $(src)/include/lparprof/compat.mk

subdir-ccflags-y += -I$(src)/include -I$(src)/generated $(compat-flags)

obj-$(CONFIG_HCALL_INST:y=m)	+= hcall_inst/
obj-$(CONFIG_LOCKPROF:y=m)	+= lockprof/
obj-$(CONFIG_PERFMON:y=m)	+= perfmon/
obj-$(SELFTESTS:y=m)		+= selftests/kmod/
