/* The soak test. One process keeps connections open to another, which echoes, and does chores. */

#ifndef SOAK_H
#define SOAK_H

#include "faults.h"

enum {
  CONNECTIONS = 10000,
  /* With a single port, connections that linger after closing would use up the addresses. */
  PORTS = 8,
  /* The server resets a connection that begins with this. */
  FATAL_BYTE = 0xff,
};

/* Set when the time is up: what has begun is finished, and nothing else begins. */
extern bool is_ending;

/* Seeded, so each run makes the same choices as far as timing allows. */
unsigned random_below(unsigned limit);

void start_server(const int listeners[PORTS]);
void stop_server(void);

void start_clients(const struct sockaddr_in addresses[PORTS]);
void report_clients(void);

void start_chores(void);
void report_chores(void);

/* Samples memory and descriptors for that long. The report fails if either has grown. */
void start_gauges(int seconds);
void report_gauges(const char* process);

#endif
