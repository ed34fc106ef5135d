#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace texup {

struct Tensor {
    std::vector<size_t> shape;
    std::vector<float> values;
};

// A safetensors file of finite 32-bit floats.
struct TensorFile {
    std::map<std::string, std::string> metadata;
    std::map<std::string, Tensor> tensors;

    // All fail if the entry is missing, or of another kind or shape.
    const std::string& text(const std::string& key) const;
    int number(const std::string& key) const;
    const std::vector<float>& values(const std::string& name, const std::vector<size_t>& shape) const;
};

TensorFile parse_tensors(ByteView bytes);
TensorFile read_tensors(const Path& path);
Bytes serialise(const TensorFile& file);

}  // namespace texup
