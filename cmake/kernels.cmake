# The files named *kernels.cpp, once for each instruction set. Eigen picks its vector width at compile time, so each build
# gets a namespace of its own for it: otherwise the linker would merge their templates.
function(texup_add_kernels name)
    file(GLOB sources CONFIGURE_DEPENDS src/*/*kernels.cpp)
    add_library(texup_kernels_${name} OBJECT ${sources})
    target_link_libraries(texup_kernels_${name} PRIVATE texup_options)
    target_compile_definitions(texup_kernels_${name} PRIVATE TEXUP_ISA=${name} Eigen=Eigen_${name})
    target_compile_options(texup_kernels_${name} PRIVATE ${ARGN} $<$<CXX_COMPILER_ID:GNU>:-Wno-ignored-attributes -Wno-maybe-uninitialized -Wno-uninitialized>)
    target_sources(texup_core PRIVATE $<TARGET_OBJECTS:texup_kernels_${name}>)
endfunction()

texup_add_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC)
    # Or GCC clears small arrays with an instruction that is slow to start.
    set(clearing $<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
    texup_add_kernels(avx2 -mavx2 -mfma ${clearing})
    texup_add_kernels(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vnni -mfma ${clearing})
    set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/network/dispatch.cpp APPEND PROPERTY COMPILE_DEFINITIONS TEXUP_X86)
endif()
