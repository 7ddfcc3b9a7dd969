/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The symbol server reads each ELF file once for all the processes of a node, so that the library
 * in them needs no ELF reader, decoder or demangler. recorder/functions/plan.h has its protocol.
 */
#ifndef ZEN_SYMBOLS_SERVER_H
#define ZEN_SYMBOLS_SERVER_H

#include "symbols/selection.h"

/* Serves the connections to @listener until it is killed. Its standard error is to be /dev/null. */
_Noreturn void symbols_serve(int listener, const struct selection *selection);

#endif
