#include "catch.hpp"

#include "base/glob.hpp"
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
