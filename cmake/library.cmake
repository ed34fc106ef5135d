# The installed library, which find_package(texup) finds as texup::texup. It needs no image library; texup::files does.
function(texup_add_library name file_name code)
    add_library(texup_${name}_library SHARED ${ARGN})
    target_link_libraries(texup_${name}_library PRIVATE ${code})
    target_compile_features(texup_${name}_library INTERFACE cxx_std_17)
    target_include_directories(texup_${name}_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/api>)
    set_target_properties(texup_${name}_library PROPERTIES OUTPUT_NAME ${file_name} EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                                                           SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    install(TARGETS texup_${name}_library EXPORT texup INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

texup_add_library(texup texup texup_core src/sampler/sampler.cpp src/library/memory.cpp)
if(TEXUP_TOOL)
    texup_add_library(files texup-files texup_files src/library/files.cpp)
endif()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/texup)
install(DIRECTORY src/api/texup TYPE INCLUDE)
install(EXPORT texup FILE texup-config.cmake NAMESPACE texup:: DESTINATION ${config_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(texup-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/texup-config-version.cmake DESTINATION ${config_folder})
