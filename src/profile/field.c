// SPDX-License-Identifier: BSD-3-Clause
#include "profile/field.h"

#define EVENT(name) (1u << EVENT_##name)
#define GIGA 1e9

/* Under these, the flops and the bytes are not of the same threads, or not of the same time. */
#define NOT_DIVISIBLE                                                                \
	(REASON_SOME_THREADS | REASON_SOME_RANKS | REASON_OWN_EXCEEDS | REASON_CUT | \
	 REASON_UPPER_BOUND)

/* What a field is worked out from. @count is that of its first event. */
struct source {
	const struct profile *profile;
	const struct row *row;
	const struct count *count;
};

static long double ratio(long double a, long double b)
{
	return b != 0 ? a / b : NAN;
}

static long double calls(struct source s)
{
	return s.row->calls;
}

static long double ranks(struct source s)
{
	return s.row->nr_ranks ? (double)s.row->nr_ranks : NAN;
}

static long double seconds(struct source s)
{
	return s.row->ns / GIGA;
}

static long double self_seconds(struct source s)
{
	return s.row->self_ns / GIGA;
}

static long double seconds_min(struct source s)
{
	return s.row->ranks.count ? s.row->ranks.min_ns / GIGA : NAN;
}

static long double seconds_mean(struct source s)
{
	return ratio(s.row->ranks.sum_ns / GIGA, s.row->ranks.count);
}

static long double slowest_rank(struct source s)
{
	return s.row->ranks.count ? (double)s.row->ranks.slowest : NAN;
}

static long double percent_of_run(struct source s)
{
	long double percent = ratio(100 * s.row->ns, s.profile->total->ns);

	/* A part's clock is read at other moments than the whole's. */
	return percent <= 101 ? fminl(percent, 100) : NAN;
}

static long double value(struct source s)
{
	return s.count->value;
}

static long double low(struct source s)
{
	return s.count->low;
}

static long double high(struct source s)
{
	return s.count->high;
}

static long double self(struct source s)
{
	return s.count->self;
}

static long double giga_per_s(struct source s)
{
	return s.count->rate / GIGA;
}

static long double exact(struct source s)
{
	return s.count->value == 0 && s.count->high == 0 ? 1
							 : ratio(s.count->exact, s.count->value);
}

static long double measured(struct source s)
{
	double least = NAN;

	for (int i = 0; i < s.row->nr_counts; i++)
		least = fmin(least, count_share(&s.row->counts[i]));
	return least;
}

/* The count of @part over that of @whole, or over their sum, if both cover the same domains. */
static long double share(struct source s, int part, int whole, bool of_sum)
{
	const struct count *a = row_count(s.row, part), *b = row_count(s.row, whole);
	long double x = a->per_node ? a->rate : a->value, y = b->per_node ? b->rate : b->value;

	if (a->per_node != b->per_node || !profile_same_scope(s.profile, part, whole))
		return NAN;
	return ratio(x, of_sum ? x + y : y);
}

static long double miss_ratio(struct source s)
{
	return share(s, EVENT_L3_MISSES, EVENT_L3_ACCESSES, false);
}

static long double remote_ratio(struct source s)
{
	return share(s, EVENT_DRAM_REMOTE, EVENT_DRAM_LOCAL, true);
}

/* Only the flops of all that ran on the nodes may be divided by the nodes' bytes. */
static long double flops_per_byte(struct source s)
{
	if (s.profile->events[EVENT_DRAM].fixed || s.row->reasons & NOT_DIVISIBLE)
		return NAN;
	return ratio(row_count(s.row, EVENT_FLOPS)->value, s.count->value);
}

/* The peak is a whole node's. */
static long double percent_of_peak(struct source s)
{
	const struct row *node = s.row->kind == ROW_NODE ? s.row : row_node(s.row);

	if (node && node->host ? node->host->unlike_peak : s.profile->peak.unlike_nodes > 0)
		return NAN;
	if (s.profile->events[EVENT_DRAM].fixed || (s.row->pooled && !s.count->per_node) ||
	    s.row->kind == ROW_SOCKET || s.row->kind == ROW_CHANNEL)
		return NAN;
	return ratio(100 * s.count->rate, s.profile->peak.bytes_per_s * s.row->nr_nodes);
}

#define ROW(id, ...) [FIELD_##id] = { __VA_ARGS__ }

/* clang-format off */
const struct field_info fields[NR_FIELDS] = {
ROW(CALLS,               "calls",               "",          "calls",   0,    true,  0, calls),
ROW(RANKS,               "ranks",               "",          "ranks",   0,    true,  0, ranks),
ROW(SECONDS,             "seconds",             "time",      "s",       1,    false, 0, seconds),
ROW(DRAM_READ_BYTES,     "dram_read_bytes",     "read",      "GB",      1e-9, true,  EVENT(DRAM_READ), value),
ROW(DRAM_WRITE_BYTES,    "dram_write_bytes",    "write",     "GB",      1e-9, true,  EVENT(DRAM_WRITE), value),
ROW(DRAM_BYTES,          "dram_bytes",          "moved",     "GB",      1e-9, true,  EVENT(DRAM), value),
ROW(DRAM_GB_PER_S,       "dram_gb_per_s",       "DRAM",      "GB/s",    1,    false, EVENT(DRAM), giga_per_s),
ROW(L3_ACCESSES,         "l3_accesses",         "L3 access", "M",       1e-6, true,  EVENT(L3_ACCESSES), value),
ROW(L3_MISSES,           "l3_misses",           "L3 miss",   "M",       1e-6, true,  EVENT(L3_MISSES), value),
ROW(L3_MISS_RATIO,       "l3_miss_ratio",       "L3",        "miss%",   100,  false, EVENT(L3_ACCESSES) | EVENT(L3_MISSES), miss_ratio),
ROW(OWN_READ_BYTES,      "own_read_bytes",      "own read",  "GB",      1e-9, true,  EVENT(OWN_READ), value),
ROW(OWN_L3_MISSES,       "own_l3_misses",       "own miss",  "M",       1e-6, true,  EVENT(OWN_L3_MISSES), value),
ROW(FLOPS,               "flops",               "flops",     "G",       1e-9, true,  EVENT(FLOPS), value),
ROW(FLOPS_PER_BYTE,      "flops_per_byte",      "flops",     "/byte",   1,    false, EVENT(DRAM) | EVENT(FLOPS), flops_per_byte),
ROW(PERCENT_OF_PEAK,     "percent_of_peak",     "peak",      "%",       1,    false, EVENT(DRAM), percent_of_peak),
ROW(MEASURED,            "measured",            "measured",  "%",       100,  false, 0, measured),
ROW(DRAM_READ_GB_PER_S,  "dram_read_gb_per_s",  "read",      "GB/s",    1,    false, EVENT(DRAM_READ), giga_per_s),
ROW(DRAM_WRITE_GB_PER_S, "dram_write_gb_per_s", "write",     "GB/s",    1,    false, EVENT(DRAM_WRITE), giga_per_s),
ROW(DRAM_BYTES_LOW,      "dram_bytes_low",      "at least",  "GB",      1e-9, true,  EVENT(DRAM), low),
ROW(DRAM_BYTES_HIGH,     "dram_bytes_high",     "at most",   "GB",      1e-9, true,  EVENT(DRAM), high),
ROW(SELF_SECONDS,        "self_seconds",        "self",      "seconds", 1,    false, 0, self_seconds),
ROW(SELF_DRAM_BYTES,     "self_dram_bytes",     "self",      "GB",      1e-9, true,  EVENT(DRAM), self),
ROW(PERCENT_OF_RUN,      "percent_of_run",      "run",       "%",       1,    false, 0, percent_of_run),
ROW(GFLOP_PER_S,         "gflop_per_s",         "",          "Gflop/s", 1,    false, EVENT(FLOPS), giga_per_s),
ROW(SECONDS_MIN,         "seconds_min",         "least",     "seconds", 1,    false, 0, seconds_min),
ROW(SECONDS_MEAN,        "seconds_mean",        "mean",      "seconds", 1,    false, 0, seconds_mean),
ROW(SLOWEST_RANK,        "slowest_rank",        "slowest",   "rank",    0,    true,  0, slowest_rank),
ROW(EXACT,               "exact",               "exact",     "%",       100,  false, EVENT(DRAM), exact),
ROW(DRAM_LOCAL_BYTES,    "dram_local_bytes",    "local",     "GB",      1e-9, true,  EVENT(DRAM_LOCAL), value),
ROW(DRAM_REMOTE_BYTES,   "dram_remote_bytes",   "remote",    "GB",      1e-9, true,  EVENT(DRAM_REMOTE), value),
ROW(DRAM_REMOTE_RATIO,   "dram_remote_ratio",   "remote",    "%",       100,  false, EVENT(DRAM_LOCAL) | EVENT(DRAM_REMOTE), remote_ratio),
};
/* clang-format on */

#define for_each_event_of(event, profile, field)                 \
	for (const struct event *event = (profile)->events;      \
	     event < (profile)->events + NR_QUANTITIES; event++) \
		if (fields[field].events >> (event - (profile)->events) & 1)

long double field_value(const struct profile *profile, const struct row *row, enum field field)
{
	const struct field_info *info = &fields[field];
	const struct count *count = row_count(row, __builtin_ffs((int)info->events) - 1);
	long double number = info->derive((struct source){ profile, row, count });

	return info->whole ? roundl(number) : number;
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
