#pragma once

#include "metrics/scores.hpp"

namespace texup {

// What the page shows of one result: a crop, as PNG files.
struct Pictures {
    Rect crop;
    Bytes reference, test, errors;  // the reference only with a texture's first result
};

// One file scored, by one method.
struct Result {
    std::string path;
    std::string method{};  // empty in a comparison
    std::string kind{};
    int width = 0, height = 0;
    Scores scores{};
    std::optional<double> seconds{};  // of the upscaling
    std::vector<std::string> notes{}, failures{};
    std::optional<Pictures> pictures{};
    std::vector<std::string> doubts{};  // of an upscaling: the choices that a user should check
};

struct Report {
    std::string command;
    std::string reduce;  // of an evaluation
    std::vector<Result> results;
    double scale = 2;  // of an evaluation

    size_t failed() const;
};

// Means for one method, on one kind of map or on "all".
struct Summary {
    std::string method, kind;
    size_t files = 0;
    Scores scores;
    double seconds = 0;  // in all

    // The PSNR leaves out each file that some method gives exactly, which would outweigh all the others.
    size_t exact = 0;              // of this method
    std::optional<double> gain{};  // the median, in dB, over each file's best filter
    size_t wins = 0;               // files where no method has a higher PSNR
};

std::vector<Summary> summarise(const Report& report);

// "path" or "path (method)".
std::string title_of(const Result& result);

}  // namespace texup
