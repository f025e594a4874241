find_package(CLI11 REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core)

add_executable(parlor-cli main.cpp)
parlor_add_sources(parlor-cli . EXCEPT main.cpp)
target_link_libraries(parlor-cli PRIVATE parlor_documents parlor_library parlor_server parlor_tools CLI11::CLI11)
if(LINUX)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
    target_link_libraries(parlor-cli PRIVATE PkgConfig::LIBEDIT)
endif()
# The commands only wait for the engine, and their templates take long to optimise.
parlor_optimise(-Og .)
