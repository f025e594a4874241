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
# The example links the engine, so it needs the same compiler and any sanitizer's flags.
set_tests_properties(packaging_example PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS} $<JOIN:$<TARGET_PROPERTY:parlor_engine,LINK_OPTIONS>, >")
