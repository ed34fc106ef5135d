#include "gpu/gpu.hpp"

#include "base/error.hpp"
#include "base/system.hpp"

namespace texup {
namespace {

const GpuModule& load_module() {
    return *static_cast<const GpuModule*>(about("no GPU module, which -DTEXUP_GPU=hip or cuda builds",
                                                [] { return module_symbol("texup-gpu", "texup_gpu"); }));
}

}  // namespace

Gpu::Gpu() : module_(load_module()) {
    std::string why;
    devices_ = module_.devices(why);
    if (devices_.empty()) fail("no GPU device for the {} module: {}", module_.runtime, why);
}

Planes Gpu::enlarge(const Planes& source, const Planes& hints, const Model& model, Shortcuts shortcuts) {
    const Products products = shortcuts.products;
    std::unique_lock lock(mutex_);
    auto idle = idle_.extract({&model, products});
    lock.unlock();
    GpuStream stream = idle ? std::move(idle.mapped()) : module_.open(model, products);
    Planes result = enlarge_groups(source, hints, model.shape, stream, shortcuts.channels);
    lock.lock();
    idle_.emplace(std::pair{&model, products}, std::move(stream));
    return result;
}

}  // namespace texup
