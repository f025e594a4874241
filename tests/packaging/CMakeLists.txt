foreach(name desktop_entry links run)
    add_test(NAME packaging_${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh)
    set_tests_properties(packaging_${name} PROPERTIES TIMEOUT 120)
endforeach()

foreach(name deb example install)
    add_test(NAME packaging_${name}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(packaging_${name} PROPERTIES TIMEOUT 300 RESOURCE_LOCK install_manifest
        ENVIRONMENT "PARLOR_VERSION=${PROJECT_VERSION}")
endforeach()
# packaging/archive packs the programs of build/, and no other folder's.
if(PROJECT_BINARY_DIR STREQUAL ${PROJECT_SOURCE_DIR}/build)
    add_test(NAME packaging_archive COMMAND xvfb-run --auto-servernum bash ${CMAKE_CURRENT_SOURCE_DIR}/archive_test.sh)
    set_tests_properties(packaging_archive PROPERTIES TIMEOUT 600 RESOURCE_LOCK "install_manifest;display_numbers"
        ENVIRONMENT "PARLOR_VERSION=${PROJECT_VERSION}")
endif()
# The example links the engine, so it needs the same compiler and any sanitizer's flags.
set_tests_properties(packaging_example PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS} $<JOIN:$<TARGET_PROPERTY:parlor_engine,LINK_OPTIONS>, >")
