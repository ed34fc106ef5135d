#include "catch.hpp"

#include <atomic>
#include <condition_variable>
#include <set>
#include <thread>

#include "base/glob.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

using namespace texup;

TEST_CASE("globs match as in .gitignore") {
    const auto matches = [](const char* glob, const char* path) { return Glob(glob).matches(path); };
    CHECK(matches("*.png", "a/b/c.PNG"));
    CHECK(matches("luts", "a/luts/b/c.png"));
    CHECK(matches("luts/", "luts/c.png"));
    CHECK(matches("luts/*", "luts/deep/c.png"));
    CHECK(matches("a/**/c.png", "a/c.png"));
    CHECK(matches("a/**/c.png", "a/x/y/c.png"));
    CHECK(matches("m?r[!a-c].png", "mérz.png"));
    CHECK(matches("ui\\*.png", "ui/a.png"));
    CHECK(matches("a(1)+.png", "a(1)+.png"));
    CHECK_FALSE(matches("*.png", "a.png.txt"));
    CHECK_FALSE(matches("luts/*", "a/luts/c.png"));
    CHECK_FALSE(matches("a/*.png", "a/b/c.png"));
    CHECK_FALSE(matches("a.png", "axpng"));
    CHECK_THROWS(Glob("[z-a]"));
}

TEST_CASE("any name prints as one line of UTF-8") {
    CHECK(printable("é\n\x1b[0m\xff.png") == "é\\x0a\\x1b[0m\\xff.png");
}

TEST_CASE("a thread that has run out of work helps with another's inner loop") {
    Context two;
    two.threads = 2;
    const ContextScope scope(two);
    std::mutex mutex;
    std::condition_variable arrived;
    std::set<std::thread::id> threads;
    parallel_for(2, [&](int outer) {
        parallel_for(outer == 0 ? 2 : 0, [&](int) {
            std::unique_lock lock(mutex);
            threads.insert(std::this_thread::get_id());
            arrived.notify_all();
            arrived.wait_for(lock, std::chrono::seconds(20), [&] { return threads.size() == 2; });
        });
    });
    CHECK(threads.size() == 2);
}

TEST_CASE("nested loops take each step once, keep their order, and pass a failure on") {
    for (const int count : {1, 2, 7}) {
        Context context;
        context.threads = count;
        const ContextScope scope(context);
        std::vector<std::vector<int>> sums(5);
        parallel_for(5, [&](int outer) {
            parallel_in_order(10 * outer, [&](int middle) {
                std::atomic<int> sum = 0;
                parallel_for(middle + 1, [&](int inner) { sum += inner; });
                return [&, total = sum.load()] { sums[outer].push_back(total); };
            });
        });
        for (int outer = 0; outer < 5; ++outer) {
            REQUIRE(std::ssize(sums[outer]) == 10 * outer);
            for (int i = 0; i < 10 * outer; ++i) CHECK(sums[outer][i] == i * (i + 1) / 2);
        }
        const auto failing = [](int outer) {
            parallel_for(9, [outer](int inner) {
                if (outer == 2 && inner == 8) throw std::out_of_range("the last");
            });
        };
        CHECK_THROWS_AS(parallel_for(3, failing), std::out_of_range);
    }
}
