# The GPU module's own source, on the CPU. With this folder in TEXUP_MODULES, it is the module that gets loaded.
add_library(texup_gpu_emulated MODULE EXCLUDE_FROM_ALL gpu/emulated.cpp)
target_link_libraries(texup_gpu_emulated PRIVATE texup_options)
target_compile_options(texup_gpu_emulated PRIVATE -O1)
set_target_properties(texup_gpu_emulated PROPERTIES OUTPUT_NAME texup-gpu LIBRARY_OUTPUT_DIRECTORY emulated)

find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
    message(FATAL_ERROR "The unit tests need Catch2 2.13 or 3; -DTEXUP_TESTS=OFF leaves them out")
endif()

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(texup_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(texup_tests PRIVATE texup_files Catch2::Catch2)
add_dependencies(texup_tests texup_gpu_emulated texup_gpu_check)
target_compile_definitions(texup_tests PRIVATE TEXUP_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_compile_options(texup_tests PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
set_target_properties(texup_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# ctest builds the tests itself, so that an ordinary build need not.
add_test(NAME build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target texup_tests)
add_test(NAME unit COMMAND texup_tests)
set_tests_properties(build PROPERTIES FIXTURES_SETUP built)
set_tests_properties(unit PROPERTIES FIXTURES_REQUIRED built)
