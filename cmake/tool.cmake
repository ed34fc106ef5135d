# The command, and all that deals with files.
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libexif libisal libjpeg libpng libturbojpeg libwebp libwebpmux zlib)
find_library(b64 b64 REQUIRED)
find_library(squish squish REQUIRED)  # its pkg-config file is broken in Debian 12
pkg_check_modules(oiio REQUIRED IMPORTED_TARGET OpenImageIO libtiff-4>=4.5)
find_path(stb stb/stb_easy_font.h REQUIRED)

texup_sources(sources src/io src/io/dds src/train src/train/temporal src/batch src/report src/preview src/sequence)
add_library(texup_files STATIC ${sources})
target_link_libraries(texup_files PUBLIC texup_core PRIVATE PkgConfig::codecs ${b64} ${squish} nlohmann_json::nlohmann_json pugixml::pugixml)
texup_embed(texup_files src/report/page.html)

texup_sources(sources src/io/oiio)
add_library(texup-oiio MODULE ${sources})
target_link_libraries(texup-oiio PRIVATE texup_files PkgConfig::oiio tiffxx)

texup_sources(sources cli)
add_executable(texup ${sources})
target_link_libraries(texup PRIVATE texup_files CLI11::CLI11)
target_compile_definitions(texup PRIVATE TEXUP_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to compile, and nothing here is hot.
set_target_properties(texup PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(texup PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
add_dependencies(texup texup-oiio)
