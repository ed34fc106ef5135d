cmake_minimum_required(VERSION 3.25)
project(texup VERSION 0.1.0 DESCRIPTION "An offline neural texture upscaler" LANGUAGES CXX)

option(TEXUP_TESTS "Build the unit tests" ON)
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

find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(utf8cpp REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libexif libisal libjpeg libpng libturbojpeg libwebp libwebpmux zlib)
find_library(b64 b64 REQUIRED)
find_library(squish squish REQUIRED)  # its pkg-config file is broken in Debian 12
pkg_check_modules(oiio REQUIRED IMPORTED_TARGET OpenImageIO libtiff-4>=4.5)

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

function(texup_sources variable)
    list(TRANSFORM ARGN APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    list(FILTER sources EXCLUDE REGEX "network/kernels.cpp$")
    set(${variable} ${sources} PARENT_SCOPE)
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
texup_sources(sources src/base src/image src/network src/texture src/metrics)
add_library(texup_core STATIC ${sources})
target_link_libraries(texup_core PUBLIC texup_options
                      PRIVATE OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json utf8cpp PkgConfig::xxhash ${CMAKE_DL_LIBS})
include(cmake/kernels.cmake)
foreach(model sharp faithful paper)
    texup_embed(texup_core weights/${model}.safetensors)
endforeach()

# Files, and the work on many of them.
texup_sources(sources src/io src/io/dds src/train src/batch src/report)
add_library(texup_files STATIC ${sources})
target_link_libraries(texup_files PUBLIC texup_core PRIVATE PkgConfig::codecs ${b64} ${squish} nlohmann_json::nlohmann_json pugixml::pugixml)
texup_embed(texup_files src/report/page.html)

texup_sources(sources src/io/oiio)
add_library(texup-oiio MODULE ${sources})
target_link_libraries(texup-oiio PRIVATE texup_files PkgConfig::oiio tiffxx)
include(GenerateExportHeader)
generate_export_header(texup-oiio BASE_NAME texup)
target_include_directories(texup-oiio PRIVATE ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})

texup_sources(sources cli)
add_executable(texup ${sources})
target_link_libraries(texup PRIVATE texup_files CLI11::CLI11)
target_compile_definitions(texup PRIVATE TEXUP_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to compile, and nothing here is hot.
set_target_properties(texup PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(texup PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
add_dependencies(texup texup-oiio)

include(cmake/package.cmake)
if(TEXUP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

add_executable(texup_bench EXCLUDE_FROM_ALL bench/kernel.cpp)
target_link_libraries(texup_bench PRIVATE texup_core)
target_compile_options(texup_bench PRIVATE -ffp-contract=fast)
