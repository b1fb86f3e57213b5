//! What needs no loop: threads, locks, the environment, CPUs, memory, addresses and strings.
