find_program(LUPDATE lupdate HINTS ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_BINS})
find_program(LRELEASE lrelease HINTS ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_BINS})

# parlor_add_translations(target parlor_LANGUAGE.ts...) compiles them into the target's resources.
function(parlor_add_translations target)
    foreach(source IN LISTS ARGN)
        get_filename_component(name ${source} NAME_WE)
        set(compiled ${CMAKE_CURRENT_BINARY_DIR}/${name}.qm)
        add_custom_command(OUTPUT ${compiled} COMMAND ${LRELEASE} -silent ${source} -qm ${compiled} DEPENDS ${source})
        qt_add_resources(${target} ${name} PREFIX /translations BASE ${CMAKE_CURRENT_BINARY_DIR} FILES ${compiled})
    endforeach()
endfunction()

file(GLOB translations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/translations/*.ts)
parlor_add_translations(parlor_app ${translations})

# Brings every translation up to date, and writes parlor.ts in the build folder to start a new one from.
add_custom_target(lupdate
    COMMAND ${LUPDATE} -I . -locations none -no-obsolete app qml -ts ${PROJECT_BINARY_DIR}/parlor.ts ${translations}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
