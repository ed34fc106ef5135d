#include "base/parallel.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "gpu/gpu.hpp"
#include "network/dispatch.hpp"

namespace texup::cli {

Command add_devices(CLI::App& app) {
    CLI::App* command = app.add_subcommand("devices", "List where the network can run");
    command->footer(R"(Examples:
  texup devices                  lists them
  texup rock.png --device gpu    uses the first GPU
  texup rock.png --threads 2     uses two cores)");
    return {command, [] {
                print_line(fmt::format("cpu: {}, {} threads", active_kernels().name, thread_count()));
                try {
                    const Gpu gpu;
                    for (const GpuDevice& device : gpu.devices())
                        print_line(fmt::format("gpu: {}, {} MB, through {}", device.name, device.bytes >> 20,
                                               gpu.module().runtime));
                } catch (const Error& error) {
                    print_line(fmt::format("gpu: {}", error.what()));
                }
                return success;
            }};
}

}  // namespace texup::cli
