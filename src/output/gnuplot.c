// SPDX-License-Identifier: BSD-3-Clause
#include "output/gnuplot.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "util/util.h"

#define FONT "Helvetica"
#define SVG_PIXELS 96 /* to an inch */
#define PNG_PIXELS 288
#define MOST_SCRIPTS 100 /* left for one picture */

#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

static const char *const endings[NR_PICTURES] = { ".svg", ".png", ".pdf", ".gp" };

enum picture picture_of(const char *path)
{
	const char *ending = strrchr(path, '.');
	enum picture picture = 0;

	while (picture < NR_PICTURES && !(ending && zen_same_word(ending, endings[picture])))
		picture++;
	return picture;
}

size_t text_banned(const char *text)
{
	if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0)
		return 3;
	return (unsigned char)*text < ' ' || *text == 0x7f;
}

/*
 * Between double quotes, gnuplot would run what is in backquotes, and may expand a macro at @. Its
 * SVG passes "&#x" on as an entity, and "]]>" as it is, which XML forbids; so those are broken up.
 */
static void write_quoted(FILE *stream, const char *text, bool format)
{
	fputc('"', stream);
	for (; *text; text++) {
		size_t banned = text_banned(text);

		if (strchr("\\`@", *text))
			fprintf(stream, "\\%o", (unsigned)*text);
		else if (*text == '"')
			fputs("\\\"", stream);
		else if (*text == '%' && format)
			fputs("%%", stream);
		else
			fputc(banned ? '?' : *text, stream);
		if (strncmp(text, "&#x", 3) == 0 || strncmp(text, "]]>", 3) == 0)
			fputs(ZERO_WIDTH_SPACE, stream);
		text += banned ? banned - 1 : 0;
	}
	fputc('"', stream);
}

void gnuplot_string(FILE *stream, const char *text)
{
	write_quoted(stream, text, false);
}

void gnuplot_tick(FILE *stream, const char *text)
{
	write_quoted(stream, text, true);
}

/* Each has text of about 9 points, at the drawing's size. */
static void write_terminal(FILE *stream, const struct drawing *d, enum picture picture)
{
	fputs("set encoding utf8\nset terminal ", stream);
	if (picture == PICTURE_SVG)
		fprintf(stream, "svg size %.0f,%.0f font '" FONT ",12' background 'white'",
			d->width * SVG_PIXELS, d->height * SVG_PIXELS);
	else if (picture == PICTURE_PNG)
		fprintf(stream,
			"pngcairo size %.0f,%.0f font '" FONT
			",9' fontscale 3 linewidth 3 pointscale 3",
			d->width * PNG_PIXELS, d->height * PNG_PIXELS);
	else
		fprintf(stream, "pdfcairo size %.2fin,%.2fin font '" FONT ",9' fontscale 0.75",
			d->width, d->height);
	fputs(" noenhanced\n", stream);
}

/* With -d it reads no start-up file of the user's, which could change the picture. */
static bool run_gnuplot(FILE *script, FILE *output, struct zen_error *err)
{
	char *const argv[] = { "gnuplot", "-d", NULL };
	posix_spawn_file_actions_t actions;
	int error, status;
	pid_t pid;

	signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, there would be no status */
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
	error = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error == ENOENT)
		return !zen_fail(err, ZEN_EABSENT, "gnuplot is not installed");
	if (error)
		return !zen_fail(err, ZEN_ESYSTEM, "gnuplot does not start (%s)", strerror(error));
	if (waitpid(pid, &status, 0) < 0 || status)
		return !zen_fail(err, ZEN_ESYSTEM, "gnuplot failed");
	return true;
}

static char *read_back(FILE *output, size_t *size, struct zen_error *err)
{
	long length = fseek(output, 0, SEEK_END) ? 0 : ftell(output);
	char *bytes;

	*size = length > 0 ? (size_t)length : 0;
	bytes = or_die(calloc(*size + 1, 1));
	rewind(output);
	if (fread(bytes, *size, 1, output) == 1)
		return bytes;
	zen_error_set(err, ZEN_ESYSTEM, "gnuplot drew nothing");
	free(bytes);
	return NULL;
}

char *gnuplot_draw(const struct drawing *drawing, enum picture picture, size_t *size,
		   struct zen_error *err)
{
	FILE *script = tmpfile(), *output = tmpfile();
	char *bytes = NULL;

	if (script && output) {
		write_terminal(script, drawing, picture);
		fputs(drawing->commands, script);
	}
	if (!script || !output || fseek(script, 0, SEEK_SET) || ferror(script))
		zen_error_set(err, ZEN_ESYSTEM, "gnuplot has no temporary file (%s)",
			      strerror(errno));
	else if (run_gnuplot(script, output, err))
		bytes = read_back(output, size, err);
	if (script)
		fclose(script);
	if (output)
		fclose(output);
	return bytes;
}

/* Writes and closes the script @name, which draws @picture under @path's name. */
static bool write_script(FILE *stream, const char *name, const struct drawing *drawing,
			 enum picture picture, const char *path)
{
	const char *base = basename(path);
	/* Without the directory, a name that begins with | would be a command. */
	char *output =
		text_new("./%.*s%s", (int)(strrchr(base, '.') - base), base, endings[picture]);

	fputs("# From " PROGRAM " report. Run it with gnuplot 5 or later; the data is here too.\n",
	      stream);
	write_terminal(stream, drawing, picture);
	fputs("set output ", stream);
	gnuplot_string(stream, output);
	fprintf(stream, "\n%s", drawing->commands);
	free(output);
	return file_close(stream, name);
}

char *gnuplot_leave(const struct drawing *drawing, const char *path)
{
	int stem = (int)(strrchr(path, '.') - path);
	char *name = text_new("%.*s.gp", stem, path);
	FILE *stream;

	for (int i = 1; !(stream = fopen(name, "wxe")) && errno == EEXIST && i < MOST_SCRIPTS;
	     i++) {
		free(name);
		name = text_new("%.*s.%d.gp", stem, path, i);
	}
	if (!stream)
		pr_err("cannot write %s: %s", name, strerror(errno));
	else if (write_script(stream, name, drawing, picture_of(path), path))
		return name;
	free(name);
	return NULL;
}

bool gnuplot_write(const struct drawing *drawing, const char *path)
{
	enum picture picture = picture_of(path);
	struct zen_error err;
	char *bytes, *script;
	FILE *stream;
	size_t size;

	if (picture == PICTURE_SCRIPT) {
		stream = file_create(path);
		return stream && write_script(stream, path, drawing, PICTURE_PDF, path);
	}
	bytes = gnuplot_draw(drawing, picture, &size, &err);
	if (!bytes) {
		script = gnuplot_leave(drawing, path);
		pr_err("%s, so %s is not drawn%s%s%s", err.text, path, script ? "; " : "",
		       script ? script : "", script ? " has the script and data" : "");
		free(script);
		return false;
	}
	stream = file_create(path);
	if (stream)
		fwrite(bytes, size, 1, stream);
	free(bytes);
	return stream && file_close(stream, path);
}
