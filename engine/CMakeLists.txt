find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(parlor_engine STATIC)
target_include_directories(parlor_engine PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(parlor_engine PUBLIC PARLOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(parlor_engine PUBLIC Threads::Threads spdlog::spdlog nlohmann_json::nlohmann_json)

# A folder includes only the folders before it.
foreach(folder base quant formats kernels cache layers model text decode session)
    add_subdirectory(${folder})
endforeach()
