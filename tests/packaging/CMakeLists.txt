foreach(name desktop_entry run)
    add_test(NAME packaging_${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh)
    set_tests_properties(packaging_${name} PROPERTIES TIMEOUT 120)
endforeach()
