# The installed library, which find_package(texup) finds as texup::texup. It needs no image library.
add_library(texup_library SHARED src/sampler/sampler.cpp src/sampler/buffer.cpp)
target_link_libraries(texup_library PRIVATE texup_core)
target_compile_features(texup_library INTERFACE cxx_std_17)
target_include_directories(texup_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/api>)
set_target_properties(texup_library PROPERTIES OUTPUT_NAME texup EXPORT_NAME texup VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/texup)
install(TARGETS texup_library EXPORT texup INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/api/texup TYPE INCLUDE)
install(EXPORT texup FILE texup-config.cmake NAMESPACE texup:: DESTINATION ${config_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(texup-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/texup-config-version.cmake DESTINATION ${config_folder})
