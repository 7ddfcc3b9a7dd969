# SPDX-License-Identifier: BSD-3-Clause
EXTRA_DIST += components/amd_df/README.md components/amd_l3/README.md \
	components/amd_df/Rules.amd_df components/amd_l3/Rules.amd_l3 \
	components/amd_uncore/Rules.amd_uncore

# PAPI's table with our presets in it, for PAPI_CSV_EVENT_FILE.
preset_sources = %D%/presets/block.awk %D%/presets/merge %D%/presets/merge.awk %D%/presets/table
EXTRA_DIST += $(preset_sources) %D%/presets/fix-loader

preset_tables = papi/presets/papi_events.csv papi/presets/papi_events_names_only.csv
preset_options =
presetsdir = $(pkgdatadir)

if POWER10_PRESETS
nodist_presets_DATA = $(preset_tables)
else
preset_options += --disable-power10-presets
if ZEN_PRESETS
nodist_presets_DATA = papi/presets/papi_events.csv
endif
endif
if !ZEN_PRESETS
preset_options += --disable-zen-presets
endif

$(preset_tables): $(preset_sources) $(PAPI_EVENTS_CSV)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(srcdir)/%D%/presets/table $(preset_options) $(if $(findstring names_only,$(@F)),--names-only) \
		$(PAPI_EVENTS_CSV) >$@.new && \
	mv $@.new $@

# For PAPI's run_tests.sh. Its makefiles build them.
EXTRA_DIST += components/amd_df/tests components/amd_l3/tests components/amd_uncore/tests
LINT_CPPFLAGS += -isystem $(PAPI_TREE)/testlib
