#pragma once

#include <functional>

namespace texup {

// Makes every loop below throw Interrupted at its next step. Safe in a signal handler.
void request_stop();

void set_thread_count(int threads);
int thread_count();

// Runs work(0) to work(count - 1) on the OpenMP threads. The first exception stops the rest and is rethrown.
// A call from inside another runs on the caller's thread.
void parallel_for(int count, const std::function<void(int)>& work);

// The same, but work(i) returns a last step, and those run one at a time, in order.
void parallel_in_order(int count, const std::function<std::function<void()>(int)>& work);

}  // namespace texup
