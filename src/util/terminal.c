// SPDX-License-Identifier: BSD-3-Clause
#include "util/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "base/text.h"

struct terminal terminal_of(FILE *stream)
{
	return terminal_behind(stream, fileno(stream));
}

struct terminal terminal_behind(FILE *stream, int fd)
{
	const char *type = getenv("TERM"), *no_colour = getenv("NO_COLOR");
	struct terminal terminal = { .stream = stream };
	struct winsize size;

	if (ioctl(fd, TIOCGWINSZ, &size) || (type && strcmp(type, "dumb") == 0))
		return terminal;

	/* A serial line reports a size of 0. */
	terminal.columns = size.ws_col ? size.ws_col : 80;
	terminal.rows = size.ws_row ? size.ws_row : 24;
	terminal.colour = !no_colour || !*no_colour;
	return terminal;
}

void terminal_print(const struct terminal *terminal, enum colour colour, const char *format, ...)
{
	bool paint = terminal->colour && colour != PLAIN;
	va_list args;

	if (paint)
		fprintf(terminal->stream, "\033[%dm", (int)colour);
	va_start(args, format);
	vfprintf(terminal->stream, format, args);
	va_end(args);
	if (paint)
		fputs("\033[m", terminal->stream);
}

/* How much of @text goes on a line with @room for it: whole words, and at least one. */
static int fit(const char *text, int room)
{
	int length = (int)strlen(text);

	if (room <= 0 || length <= room)
		return length;
	while (room && text[room] != ' ')
		room--;
	return room ? room : (int)strcspn(text, " ");
}

void terminal_item(const struct terminal *terminal, enum colour colour, const char *label,
		   int indent, const char *format, ...)
{
	char text[4096];
	const char *rest = text;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	zen_defuse(text);

	terminal_print(terminal, colour, "%-*s", indent, label);
	for (;;) {
		int length = fit(rest, terminal->columns - indent - 1);

		fprintf(terminal->stream, "%.*s\n", length, rest);
		rest += length;
		rest += strspn(rest, " ");
		if (!*rest)
			return;
		fprintf(terminal->stream, "%*s", indent, "");
	}
}

const char *share_text(char text[SHARE_TEXT], double share)
{
	if (share > 0 && share < 0.01)
		snprintf(text, SHARE_TEXT, "<1%%");
	else
		snprintf(text, SHARE_TEXT, "%.0f%%", 100 * (share < 0.9995 ? MIN(share, 0.99) : 1));
	return text;
}
