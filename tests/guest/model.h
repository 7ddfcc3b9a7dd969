/* SPDX-License-Identifier: BSD-3-Clause */
/* Drives the register model from a program in the guest. rig/README.md describes its files. */
#ifndef GUEST_MODEL_H
#define GUEST_MODEL_H

#define MODEL_DIRECTORY "/sys/module/amd_uncore_model/parameters/"

/*
 * Carries out one command, or ends the program:
 *   inject TEXT, flow TEXT   writes TEXT to that file of the model
 *   sleep MILLISECONDS       lets the flows run
 *   totals FILE              copies the model's totals to FILE
 */
void model_command(const char *command);

#endif
