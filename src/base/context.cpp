#include "base/context.hpp"
#include <omp.h>
#include <algorithm>
#include <utility>
#include "base/error.hpp"
#include "base/system.hpp"

namespace texup {
namespace {

thread_local const Context* innermost = nullptr;

}  // namespace

ContextScope::ContextScope(const Context& context) : outer_(std::exchange(innermost, &context)) {}

ContextScope::~ContextScope() { innermost = outer_; }

const Context& current_context() {
    static const Context defaults;
    return innermost ? *innermost : defaults;
}

int thread_count() {
    // OpenMP knows the affinity mask and its own variables, but not a container's quota.
    static const int all = std::min(omp_get_max_threads(), cpu_quota());
    return current_context().threads > 0 ? current_context().threads : all;
}

uint64_t memory_limit() {
    static const uint64_t all = usable_memory();
    return current_context().memory > 0 ? current_context().memory : all;
}

bool should_stop() {
    const Context& context = current_context();
    if (context.poll) context.poll();
    return context.stop && *context.stop;
}

void check_stop() {
    if (should_stop()) throw Interrupted{};
}

}  // namespace texup
