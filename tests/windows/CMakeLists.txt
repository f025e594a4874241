if(WIN32)
    parlor_add_test(port LIBRARIES parlor_library parlor_tools)
    add_dependencies(port_test parlor-cli)
    target_compile_definitions(port_test PRIVATE PARLOR_CLI="$<TARGET_FILE:parlor-cli>")
    return()
endif()

# These headers serve MinGW too, but the rest of this system's must stay out of its sight.
set(include ${CMAKE_CURRENT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${include})
find_path(PARLOR_FMT_HEADERS core.h PATH_SUFFIXES fmt REQUIRED)
file(CREATE_LINK ${PARLOR_FMT_HEADERS} ${include}/fmt SYMBOLIC)
find_path(PARLOR_JSON_HEADERS json_fwd.hpp PATH_SUFFIXES nlohmann REQUIRED)
file(CREATE_LINK ${PARLOR_JSON_HEADERS} ${include}/nlohmann SYMBOLIC)

# So that clang-tidy can read that test here.
qt_generate_moc(port_test.cpp ${include}/port_test.moc)
add_custom_target(port_test_moc ALL DEPENDS ${include}/port_test.moc)

# A build for Windows has this, which must not rot.
add_library(parlor_no_spreading OBJECT ${PROJECT_SOURCE_DIR}/engine/session/no_spreading.cpp)
target_link_libraries(parlor_no_spreading PRIVATE parlor_engine)

add_test(NAME windows_base COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/base_test.sh ${include})
set_tests_properties(windows_base PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
