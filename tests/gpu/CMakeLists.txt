# A build without Vulkan has this, which must not rot.
add_library(parlor_absent_vulkan OBJECT ${PROJECT_SOURCE_DIR}/engine/vulkan/absent.cpp)
target_link_libraries(parlor_absent_vulkan PRIVATE parlor_engine)

parlor_add_test(device_choice LIBRARIES parlor_scheduler parlor_model_support)

find_library(PARLOR_VULKAN_LOADER vulkan)
if(NOT (PARLOR_VULKAN_HEADERS AND PARLOR_GLSLC AND PARLOR_VULKAN_LOADER))
    return()
endif()

# It has the loader's own name, and so is what Parlor finds in a program that has it.
add_library(parlor_watched_vulkan SHARED watched_vulkan.cpp)
set_target_properties(parlor_watched_vulkan PROPERTIES OUTPUT_NAME vulkan SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/watched)
target_include_directories(parlor_watched_vulkan PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(parlor_watched_vulkan PRIVATE cxx_std_20)
target_compile_definitions(parlor_watched_vulkan PRIVATE PARLOR_VULKAN_LOADER="${PARLOR_VULKAN_LOADER}")
target_link_libraries(parlor_watched_vulkan PRIVATE ${CMAKE_DL_LIBS})

set(CMAKE_INSTALL_RPATH ${CMAKE_CURRENT_BINARY_DIR}/watched)
parlor_add_test(gpu_shaders SOURCES ../engine/kernels/samples.cpp LIBRARIES parlor_model_support parlor_watched_vulkan)
parlor_add_test(gpu_engine LIBRARIES parlor_model_support parlor_pictures parlor_watched_vulkan)
parlor_add_test(gpu_window LIBRARIES parlor_app parlor_appplugin parlor_model_support parlor_watched_vulkan)
add_dependencies(gpu_window_test parlor-cli)
target_compile_definitions(gpu_window_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>"
    PARLOR_WATCHED_VULKAN="$<TARGET_FILE_DIR:parlor_watched_vulkan>")
