# Gives each staged package what Debian's policy asks for: a copyright file, a changelog, and compressed manuals.
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)

foreach(component IN LISTS CPACK_COMPONENTS_ALL)
    string(TOUPPER ${component} key)
    set(name ${CPACK_DEBIAN_${key}_PACKAGE_NAME})
    set(share "${CPACK_TEMPORARY_DIRECTORY}/${component}/usr/share")
    set(changelog "${share}/doc/${name}/changelog")

    file(WRITE "${changelog}" "${name} (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
        "  * Release ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
    file(COPY_FILE "${CPACK_RESOURCE_FILE_LICENSE}" "${share}/doc/${name}/copyright")
    if(component STREQUAL app)
        file(READ "${CPACK_PARLOR_GLYPH_LIST}" glyph_list LIMIT 4000)
        string(REGEX MATCH "# Copyright.*# Name:" licence "${glyph_list}")
        string(REGEX REPLACE "# -+\n# Name:|# ?" "" licence "${licence}")
        file(APPEND "${share}/doc/${name}/copyright" "\nThe programs hold the Adobe Glyph List:\n\n${licence}")
    endif()
    file(CHMOD "${changelog}" "${share}/doc/${name}/copyright" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    file(GLOB manuals "${share}/man/man1/*.1")
    execute_process(COMMAND gzip --best --no-name "${changelog}" ${manuals} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
