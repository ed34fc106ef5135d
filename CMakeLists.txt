cmake_minimum_required(VERSION 3.25)
project(texup VERSION 0.1.0 DESCRIPTION "An offline neural texture upscaler" LANGUAGES CXX)

option(TEXUP_TOOL "Build the command, which needs the image libraries, and not the library alone" ON)
set(TEXUP_GPU "" CACHE STRING "Build the GPU module with hip or cuda")
set(TEXUP_ONNX "" CACHE PATH "Build the ONNX module, with the ONNX Runtime whose headers lie below this folder")
set(TEXUP_WITHOUT "" CACHE STRING "Codecs to leave out, such as webp;dds. oiio is all that need OpenImageIO.")
option(TEXUP_TESTS "Build the unit tests" OFF)
option(TEXUP_PYTHON "Build the Python module, as pip does" OFF)
option(TEXUP_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)
set(module_folder ${CMAKE_INSTALL_LIBDIR}/texup)

if(MINGW)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
find_path(utf8_headers utf8.h PATH_SUFFIXES utf8cpp REQUIRED)  # its CMake target has changed its name
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_library(texup_options INTERFACE)
target_include_directories(texup_options INTERFACE src)
target_link_libraries(texup_options INTERFACE Eigen3::Eigen fmt::fmt)
target_compile_definitions(texup_options INTERFACE EIGEN_DONT_PARALLELIZE)
if(NOT MSVC)
    # GCC 12 sees an overlap in any string concatenation (its bug 105329).
    target_compile_options(texup_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
    # Without errno and traps, loops with square roots and comparisons vectorise. No result changes.
    target_compile_options(texup_options INTERFACE -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math
                                                   $<$<BOOL:${TEXUP_WERROR}>:-Werror>)
endif()

if(MINGW)
    # GCC keeps AVX registers on a stack that Windows does not align for them (its bug 54412).
    target_compile_options(texup_options INTERFACE -Wa,-muse-unaligned-vector-move,-mbig-obj)
    target_link_options(texup_options INTERFACE -static)
    set(CMAKE_SHARED_MODULE_PREFIX "")
endif()

function(texup_sources variable)
    list(TRANSFORM ARGN APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    list(FILTER sources EXCLUDE REGEX "kernels.cpp$")
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Headers take most of the time to compile, so each folder is compiled as one file.
function(texup_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME name)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
    endforeach()
endfunction()

function(texup_embed target file)
    get_filename_component(name ${file} NAME_WE)
    set(source ${PROJECT_BINARY_DIR}/embedded/${name}.cpp)
    add_custom_command(
        OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -DINPUT=${PROJECT_SOURCE_DIR}/${file} -DOUTPUT=${source} -DNAME=${name} -P
                ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
        DEPENDS ${file} cmake/embed.cmake
        VERBATIM)
    target_sources(${target} PRIVATE ${source})
endfunction()

# Pixels in memory: it knows no image format.
texup_sources(sources src/base src/blocks src/image src/network src/gpu src/onnx src/pipeline src/stages src/texture src/metrics src/sampler src/temporal)
add_library(texup_core STATIC ${sources} src/library/memory.cpp)
texup_by_folder(texup_core)
target_link_libraries(texup_core PUBLIC texup_options
                      PRIVATE OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json PkgConfig::xxhash ${CMAKE_DL_LIBS})
target_include_directories(texup_core SYSTEM PRIVATE ${utf8_headers})
target_link_options(texup_core INTERFACE $<$<BOOL:${MINGW}>:-Wl,--wrap=mbrtowc>)
file(RELATIVE_PATH to_modules /${CMAKE_INSTALL_BINDIR} /${module_folder})
set_property(SOURCE src/base/system.cpp APPEND PROPERTY COMPILE_DEFINITIONS TEXUP_MODULE_FOLDER="${to_modules}")
include(cmake/kernels.cmake)
texup_embed(texup_core src/sampler/shader.glsl)
foreach(model best2 best4 sharp faithful paper temporal)
    texup_embed(texup_core weights/${model}.safetensors)
endforeach()

# The Windows package and the wheel hold what they need of it.
if(NOT WIN32 AND NOT TEXUP_PYTHON)
    include(cmake/library.cmake)
endif()
include(cmake/gpu.cmake)
include(cmake/onnx.cmake)
if(TEXUP_TOOL)
    include(cmake/tool.cmake)
endif()
if(TEXUP_PYTHON)
    include(cmake/python.cmake)
elseif(TEXUP_TOOL AND NOT WIN32)
    include(cmake/package.cmake)
endif()
if(TEXUP_TOOL AND TEXUP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

foreach(name kernel library sampler)
    add_executable(texup_bench_${name} EXCLUDE_FROM_ALL bench/${name}.cpp)
    target_link_libraries(texup_bench_${name} PRIVATE texup_core)
endforeach()
