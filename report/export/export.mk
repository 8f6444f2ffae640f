# The OTF2 library is optional, and only sample-export needs it. OTF2=no leaves it out.

OTF2 ?= $(shell $(PKG_CONFIG) --atleast-version=3.0 otf2 2>/dev/null && echo yes)
OTF2_ABSENT := report/export/otf2/absent.c
ifeq ($(OTF2),yes)
HOST_SOURCES += $(filter-out $(OTF2_ABSENT),$(wildcard report/export/otf2/*.c))
HOST_FLAGS += $(call system_includes,$(shell $(PKG_CONFIG) --cflags otf2))
HOST_LIBS += $(shell $(PKG_CONFIG) --libs otf2)
else
HOST_SOURCES += $(OTF2_ABSENT)
.PHONY: without-otf2
without-otf2:
	@echo "No OTF2 library (3.0 or later) found: sample-export will lack --format otf2."
$(B)/bin/sample-export: | without-otf2
endif
