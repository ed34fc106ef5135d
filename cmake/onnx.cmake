# The module that runs ONNX models. It needs the runtime's headers alone, and finds its library when it is loaded.
if(NOT TEXUP_ONNX)
    return()
endif()
find_path(onnx_headers onnxruntime_cxx_api.h PATHS ${TEXUP_ONNX} PATH_SUFFIXES include include/onnxruntime
          include/onnxruntime/core/session NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
add_library(texup-onnx MODULE src/onnx/module/module.cpp)
target_include_directories(texup-onnx SYSTEM PRIVATE ${onnx_headers})
target_link_libraries(texup-onnx PRIVATE texup_options)
install(TARGETS texup-onnx LIBRARY DESTINATION ${module_folder})
install(FILES ${PROJECT_BINARY_DIR}/libonnxruntime.so DESTINATION ${module_folder} OPTIONAL)
