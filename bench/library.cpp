// Prints the least seconds that upscaled() takes for a square of RGB bytes on standard input. Usage: SIDE CALLS
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <iostream>

#include "api/texup/texup.hpp"

int main(int count, char** arguments) try {
    if (count != 3) throw std::invalid_argument("give the side, and the number of calls");
    const int side = std::stoi(arguments[1]);
    std::vector<char> texels(size_t{3} * side * side);
    if (!std::cin.read(texels.data(), std::ssize(texels))) throw std::invalid_argument("too few texels");
    double least = HUGE_VAL;
    for (int call = std::stoi(arguments[2]); call > 0; --call) {
        const auto start = std::chrono::steady_clock::now();
        texup::upscaled({texels.data(), side, side, 3});
        least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    fmt::print("{}\n", least);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
