# The GPU module, and the program that checks and times it. The compilers are called directly: CMake's HIP language
# rejects hipcc, and knows NVIDIA only from 3.28.
add_executable(texup_gpu_check EXCLUDE_FROM_ALL tests/gpu/check.cpp)
target_link_libraries(texup_gpu_check PRIVATE texup_core)

if(NOT TEXUP_GPU)
    return()
elseif(TEXUP_GPU STREQUAL "hip")
    find_program(TEXUP_HIPCC hipcc REQUIRED DOC "hipcc, or a Clang")
    set(TEXUP_HIP_FLAGS "" CACHE STRING "More options for that compiler")
    set(TEXUP_HIP_ARCHITECTURES "" CACHE STRING "AMD GPUs to compile for; empty for RDNA 2 to 4 and CDNA 2 and 3, as far as the compiler knows them")
    set(compile ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${TEXUP_HIPCC} -x hip ${TEXUP_HIP_FLAGS})
    set(architectures ${TEXUP_HIP_ARCHITECTURES})
    if(NOT architectures)
        foreach(number 90a 942 1030 1031 1032 1033 1034 1035 1036 1100 1101 1102 1103 1150 1151 1200 1201)
            execute_process(COMMAND ${compile} --offload-arch=gfx${number} "-###" -c ${PROJECT_SOURCE_DIR}/src/gpu/module.hip
                            RESULT_VARIABLE failed ERROR_VARIABLE said OUTPUT_QUIET)
            if(NOT failed AND NOT said MATCHES "error:")
                list(APPEND architectures gfx${number})
            endif()
        endforeach()
        message(STATUS "The HIP module is for: ${architectures}")
    endif()
    if(NOT architectures)
        message(FATAL_ERROR "${TEXUP_HIPCC} knows no AMD GPU: ${said}")
    endif()
    list(TRANSFORM architectures PREPEND --offload-arch= OUTPUT_VARIABLE targets)
    list(JOIN architectures " " listed)
    list(APPEND compile ${targets} "-DTEXUP_ARCHITECTURES=\"${listed}\"" -fPIC -Wall -Wextra $<$<BOOL:${TEXUP_WERROR}>:-Werror>)
elseif(TEXUP_GPU STREQUAL "cuda")
    find_program(TEXUP_NVCC nvcc REQUIRED)
    set(TEXUP_CUDA_ARCHITECTURES "75;90" CACHE STRING "NVIDIA GPUs to compile for; later ones use the PTX")
    list(TRANSFORM TEXUP_CUDA_ARCHITECTURES REPLACE "(.+)" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]"
         OUTPUT_VARIABLE targets)
    set(compile ${TEXUP_NVCC} -x cu ${targets} -Xcompiler=-fPIC $<$<BOOL:${TEXUP_WERROR}>:-Werror=all-warnings>)
else()
    message(FATAL_ERROR "TEXUP_GPU is '${TEXUP_GPU}', not hip or cuda")
endif()

set(module ${PROJECT_BINARY_DIR}/libtexup-gpu.so)
file(GLOB headers src/gpu/*.hpp src/network/*.hpp src/image/plane.hpp)
add_custom_command(
    OUTPUT ${module}
    COMMAND ${compile} -std=c++20 -O3 -shared -I${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/gpu/module.hip -o ${module}
    DEPENDS src/gpu/module.hip ${headers}
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(texup-gpu ALL DEPENDS ${module})
install(FILES ${module} DESTINATION ${module_folder})
