#pragma once

#include <functional>

#include "base/context.hpp"

namespace texup {

// Runs work(0) to work(count - 1) on the context's threads. The first exception stops the rest and is rethrown.
// A call from inside another runs on the caller's thread, and on any that have run out of work.
void parallel_for(int count, const std::function<void(int)>& work);

// Calls work(top, bottom) for bands of `rows` rows.
void parallel_bands(int height, int rows, const std::function<void(int top, int bottom)>& work);

// Calls work(y) for each row of a picture, in bands that are large enough to be worth another thread.
void parallel_rows(int width, int height, const std::function<void(int)>& work);

// As parallel_for, but work(i) returns a last step, and those run one at a time, in order.
void parallel_in_order(int count, const std::function<std::function<void()>(int)>& work);

}  // namespace texup
