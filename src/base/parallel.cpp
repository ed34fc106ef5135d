#include "base/parallel.hpp"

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

}  // namespace

void parallel_for(int count, const std::function<void(int)>& work) {
    FirstFailure failure;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count()) if (count > 1)
    for (int i = 0; i < count; ++i) failure.attempt([&] { work(i); });
    failure.rethrow();
}

void parallel_in_order(int count, const std::function<std::function<void()>(int)>& work) {
    FirstFailure failure;
    // Not OpenMP's `ordered`: a thread that is early leaves its last step to the one that is late, and works on.
    std::map<int, std::function<void()>> waiting;
    std::mutex mutex;
    std::atomic<int> turn = 0;
    const int threads = thread_count(), most_ahead = 2 * threads;  // each holds its result in memory
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(threads) if (count > 1)
    for (int i = 0; i < count; ++i) {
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
    }
    failure.rethrow();
}

}  // namespace texup
