/* SPDX-License-Identifier: BSD-3-Clause */
/* Loads and stores of atomic objects that order nothing else, and so cost nothing more. */
#ifndef ZEN_BASE_RELAXED_H
#define ZEN_BASE_RELAXED_H

#include <stdatomic.h>

#define zen_peek(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define zen_poke(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

#endif
