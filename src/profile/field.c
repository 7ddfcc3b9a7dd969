// SPDX-License-Identifier: BSD-3-Clause
#include "profile/field.h"

#define EVENT(name) (1u << EVENT_##name)
#define GIGA 1e9

/* Under these, the flops and the bytes are not of the same threads, or not of the same time. */
#define NOT_DIVISIBLE                                                                \
	(REASON_SOME_THREADS | REASON_SOME_RANKS | REASON_OWN_EXCEEDS | REASON_CUT | \
	 REASON_UPPER_BOUND)

#define ROW(id, ...) [FIELD_##id] = { __VA_ARGS__ }

/* clang-format off */
const struct field_info fields[NR_FIELDS] = {
ROW(CALLS,               "calls",               "",          "calls",   0,    true,  0),
ROW(RANKS,               "ranks",               "",          "ranks",   0,    true,  0),
ROW(SECONDS,             "seconds",             "time",      "s",       1,    false, 0),
ROW(DRAM_READ_BYTES,     "dram_read_bytes",     "read",      "GB",      1e-9, true,  EVENT(DRAM_READ)),
ROW(DRAM_WRITE_BYTES,    "dram_write_bytes",    "write",     "GB",      1e-9, true,  EVENT(DRAM_WRITE)),
ROW(DRAM_BYTES,          "dram_bytes",          "moved",     "GB",      1e-9, true,  EVENT(DRAM)),
ROW(DRAM_GB_PER_S,       "dram_gb_per_s",       "DRAM",      "GB/s",    1,    false, EVENT(DRAM)),
ROW(L3_ACCESSES,         "l3_accesses",         "L3 access", "M",       1e-6, true,  EVENT(L3_ACCESSES)),
ROW(L3_MISSES,           "l3_misses",           "L3 miss",   "M",       1e-6, true,  EVENT(L3_MISSES)),
ROW(L3_MISS_RATIO,       "l3_miss_ratio",       "L3",        "miss%",   100,  false, EVENT(L3_ACCESSES) | EVENT(L3_MISSES)),
ROW(OWN_READ_BYTES,      "own_read_bytes",      "own read",  "GB",      1e-9, true,  EVENT(OWN_READ)),
ROW(OWN_L3_MISSES,       "own_l3_misses",       "own miss",  "M",       1e-6, true,  EVENT(OWN_L3_MISSES)),
ROW(FLOPS,               "flops",               "flops",     "G",       1e-9, true,  EVENT(FLOPS)),
ROW(FLOPS_PER_BYTE,      "flops_per_byte",      "flops",     "/byte",   1,    false, EVENT(DRAM) | EVENT(FLOPS)),
ROW(PERCENT_OF_PEAK,     "percent_of_peak",     "peak",      "%",       1,    false, EVENT(DRAM)),
ROW(MEASURED,            "measured",            "measured",  "%",       100,  false, 0),
ROW(DRAM_READ_GB_PER_S,  "dram_read_gb_per_s",  "read",      "GB/s",    1,    false, EVENT(DRAM_READ)),
ROW(DRAM_WRITE_GB_PER_S, "dram_write_gb_per_s", "write",     "GB/s",    1,    false, EVENT(DRAM_WRITE)),
ROW(DRAM_BYTES_LOW,      "dram_bytes_low",      "at least",  "GB",      1e-9, true,  EVENT(DRAM)),
ROW(DRAM_BYTES_HIGH,     "dram_bytes_high",     "at most",   "GB",      1e-9, true,  EVENT(DRAM)),
ROW(SELF_SECONDS,        "self_seconds",        "self",      "seconds", 1,    false, 0),
ROW(SELF_DRAM_BYTES,     "self_dram_bytes",     "self",      "GB",      1e-9, true,  EVENT(DRAM)),
ROW(PERCENT_OF_RUN,      "percent_of_run",      "run",       "%",       1,    false, 0),
ROW(GFLOP_PER_S,         "gflop_per_s",         "",          "Gflop/s", 1,    false, EVENT(FLOPS)),
ROW(SECONDS_MIN,         "seconds_min",         "least",     "seconds", 1,    false, 0),
ROW(SECONDS_MEAN,        "seconds_mean",        "mean",      "seconds", 1,    false, 0),
ROW(SLOWEST_RANK,        "slowest_rank",        "slowest",   "rank",    0,    true,  0),
ROW(EXACT,               "exact",               "exact",     "%",       100,  false, EVENT(DRAM)),
ROW(DRAM_LOCAL_BYTES,    "dram_local_bytes",    "local",     "GB",      1e-9, true,  EVENT(DRAM_LOCAL)),
ROW(DRAM_REMOTE_BYTES,   "dram_remote_bytes",   "remote",    "GB",      1e-9, true,  EVENT(DRAM_REMOTE)),
ROW(DRAM_REMOTE_RATIO,   "dram_remote_ratio",   "remote",    "%",       100,  false, EVENT(DRAM_LOCAL) | EVENT(DRAM_REMOTE)),
};
/* clang-format on */

static long double ratio(long double a, long double b)
{
	return b != 0 ? a / b : NAN;
}

static long double percent_of_run(const struct profile *profile, const struct row *row)
{
	long double percent = ratio(100 * row->ns, profile->total->ns);

	/* A part's clock is read at other moments than the whole's. */
	return percent <= 101 ? fminl(percent, 100) : NAN;
}

static long double measured(const struct row *row)
{
	double least = NAN;

	for (int i = 0; i < row->nr_counts; i++)
		least = fmin(least, count_share(&row->counts[i]));
	return least;
}

/* The count of @part over that of @whole, if both cover the same domains. */
static long double share(const struct profile *profile, const struct row *row, int part, int whole,
			 bool of_sum)
{
	const struct count *a = row_count(row, part), *b = row_count(row, whole);
	long double x = a->per_node ? a->rate : a->value, y = b->per_node ? b->rate : b->value;

	if (a->per_node != b->per_node || !profile_same_scope(profile, part, whole))
		return NAN;
	return ratio(x, of_sum ? x + y : y);
}

/* The peak is a whole node's. */
static long double percent_of_peak(const struct profile *profile, const struct row *row)
{
	const struct row *node = row->kind == ROW_NODE ? row : row_node(row);
	const struct count *dram = row_count(row, EVENT_DRAM);

	if (node && node->host ? node->host->unlike_peak : profile->peak.unlike_nodes > 0)
		return NAN;
	if (profile->events[EVENT_DRAM].fixed || (row->pooled && !dram->per_node) ||
	    row->kind == ROW_SOCKET || row->kind == ROW_CHANNEL)
		return NAN;
	return ratio(100 * dram->rate, profile->peak.bytes_per_s * row->nr_nodes);
}

static long double derive(const struct profile *profile, const struct row *row, enum field field)
{
	const struct count *count = row_count(row, __builtin_ffs((int)fields[field].events) - 1);

	switch (field) {
	case FIELD_CALLS:
		return row->calls;
	case FIELD_RANKS:
		return row->nr_ranks ? (double)row->nr_ranks : NAN;
	case FIELD_SECONDS:
		return row->ns / GIGA;
	case FIELD_SELF_SECONDS:
		return row->self_ns / GIGA;
	case FIELD_SECONDS_MIN:
		return row->ranks.count ? row->ranks.min_ns / GIGA : NAN;
	case FIELD_SECONDS_MEAN:
		return ratio(row->ranks.sum_ns / GIGA, row->ranks.count);
	case FIELD_SLOWEST_RANK:
		return row->ranks.count ? (double)row->ranks.slowest : NAN;
	case FIELD_PERCENT_OF_RUN:
		return percent_of_run(profile, row);
	case FIELD_MEASURED:
		return measured(row);
	case FIELD_PERCENT_OF_PEAK:
		return percent_of_peak(profile, row);
	case FIELD_L3_MISS_RATIO:
		return share(profile, row, EVENT_L3_MISSES, EVENT_L3_ACCESSES, false);
	case FIELD_DRAM_REMOTE_RATIO:
		return share(profile, row, EVENT_DRAM_REMOTE, EVENT_DRAM_LOCAL, true);
	case FIELD_FLOPS_PER_BYTE:
		if (profile->events[EVENT_DRAM].fixed || row->reasons & NOT_DIVISIBLE)
			return NAN;
		return ratio(row_count(row, EVENT_FLOPS)->value, count->value);
	case FIELD_DRAM_BYTES_LOW:
		return count->low;
	case FIELD_DRAM_BYTES_HIGH:
		return count->high;
	case FIELD_SELF_DRAM_BYTES:
		return count->self;
	case FIELD_EXACT:
		return count->value == 0 && count->high == 0 ? 1
							     : ratio(count->exact, count->value);
	default: /* one event's count, or its rate */
		return fields[field].whole ? count->value : count->rate / GIGA;
	}
}

#define for_each_event_of(event, profile, field)                 \
	for (const struct event *event = (profile)->events;      \
	     event < (profile)->events + NR_QUANTITIES; event++) \
		if (fields[field].events >> (event - (profile)->events) & 1)

long double field_value(const struct profile *profile, const struct row *row, enum field field)
{
	long double number = derive(profile, row, field);

	return fields[field].whole ? roundl(number) : number;
}

bool field_is_counted(const struct profile *profile, enum field field)
{
	for_each_event_of(event, profile, field)
		if (!event->counted)
			return false;
	return field != FIELD_PERCENT_OF_PEAK || !isnan(profile->peak.bytes_per_s);
}

bool event_is_qualified(const struct event *event)
{
	return event->unconfirmed || event->approximate || event->scope;
}

bool field_is_qualified(const struct profile *profile, enum field field)
{
	for_each_event_of(event, profile, field)
		if (event_is_qualified(event))
			return true;
	return false;
}

bool field_is_unconfirmed(const struct profile *profile, enum field field)
{
	for_each_event_of(event, profile, field)
		if (event->unconfirmed)
			return true;
	return false;
}
