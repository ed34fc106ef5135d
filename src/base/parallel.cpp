#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <mutex>

#include "base/error.hpp"

namespace texup {
namespace {

// No exception may leave an OpenMP region.
class FirstFailure {
public:
    template <class Step>
    void attempt(Step step) {
        if (failed_) return;
        try {
            const ContextScope scope(context_);
            check_stop();
            step();
        } catch (...) {
            if (!failed_.exchange(true)) failure_ = std::current_exception();
        }
    }

    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    const Context& context_ = current_context();
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
};

thread_local bool is_in_team = false;

// Calls step(0) to step(count - 1), and starts them in that order.
template <class Step>
void share_out(int count, const Step& step) {
    std::atomic<int> next = 0;
    const auto take_steps = [&] {
        for (int i = next++; i < count; i = next++) step(i);
    };
    const int threads = thread_count();
    if (count < 2 || threads < 2) return take_steps();
    if (is_in_team) {
        // Threads that have run out of work take these tasks. Any that are left find nothing to do.
#pragma omp taskgroup
        {
            for (int helper = 1; helper < std::min(count, threads); ++helper) {
#pragma omp task default(shared)
                take_steps();
            }
            take_steps();
        }
        return;
    }
#pragma omp parallel num_threads(threads)
    {
        is_in_team = true;
        take_steps();
#pragma omp barrier
        is_in_team = false;
    }
}

}  // namespace

void parallel_for(int count, const std::function<void(int)>& work) {
    FirstFailure failure;
    share_out(count, [&](int i) { failure.attempt([&] { work(i); }); });
    failure.rethrow();
}

void parallel_bands(int height, int rows, const std::function<void(int, int)>& work) {
    parallel_for((height + rows - 1) / rows, [&](int band) { work(band * rows, std::min(height, (band + 1) * rows)); });
}

void parallel_rows(int width, int height, const std::function<void(int)>& work) {
    constexpr int least_texels = 1 << 17;
    parallel_bands(height, least_texels / std::max(width, 1) + 1, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y) work(y);
    });
}

void parallel_in_order(int count, const std::function<std::function<void()>(int)>& work) {
    FirstFailure failure;
    // Not OpenMP's `ordered`: a thread that is early leaves its last step to the one that is late, and works on.
    std::map<int, std::function<void()>> waiting;
    std::mutex mutex;
    std::atomic<int> turn = 0;
    const int most_ahead = 2 * thread_count();  // each holds its result in memory
    share_out(count, [&](int i) {
        for (int now = turn; now + most_ahead <= i; now = turn) turn.wait(now);
        std::function<void()> last_step;
        failure.attempt([&] { last_step = work(i); });
        std::unique_lock lock(mutex);
        waiting.emplace(i, std::move(last_step));
        while (const auto next = waiting.extract(turn)) {
            lock.unlock();
            failure.attempt([&] { next.mapped()(); });
            lock.lock();
            ++turn;
            turn.notify_all();
        }
    });
    failure.rethrow();
}

}  // namespace texup
