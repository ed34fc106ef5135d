#include "base/parallel.hpp"

#include <atomic>
#include <exception>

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
    // Not OpenMP's `ordered`, which spins on a core that the writing step's own threads could use.
    std::atomic<int> turn = 0;
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(thread_count()) if (count > 1)
    for (int i = 0; i < count; ++i) {
        std::function<void()> last_step;
        failure.attempt([&] { last_step = work(i); });
        for (int now = turn; now != i; now = turn) turn.wait(now);
        failure.attempt([&] { last_step(); });
        ++turn;
        turn.notify_all();
    }
    failure.rethrow();
}

}  // namespace texup
