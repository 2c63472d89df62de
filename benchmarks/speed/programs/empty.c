// A workload that does nothing, to measure how long a simulator takes to start and to end.
#include "workload.h"

void workload_set_up(void) {}
void workload_run(void) {}
uint32_t workload_answer(void) { return 1; }
const uint32_t workload_expected = 1;
