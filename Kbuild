# SPDX-License-Identifier: GPL-2.0-only
#
# "make modules" runs kbuild on a tree of links to the sources, to which it
# adds generated/, the outcome of Kconfig, and a lib/ in each module's directory.
#
# A module lists its objects from the lowest layer up.  Each may use only those
# before it, which "make lint" checks.

include $(src)/generated/auto.conf

subdir-ccflags-y += -I$(src)/include -I$(src)/generated -I$(src)

obj-$(CONFIG_HCALL_INST:y=m)	+= hcall_inst/
obj-$(CONFIG_LOCKPROF:y=m)	+= lockprof/
obj-$(CONFIG_PERFMON:y=m)	+= perfmon/
obj-$(SELFTESTS:y=m)		+= selftests/kmod/

include $(src)/lib/compat/compat.mk
