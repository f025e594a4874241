set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME app)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS parlor parlor-cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${data}/doc/parlor)
# With all that it links to.
foreach(file README.md LICENSE packaging/packages.txt packaging/package-names.txt packaging/system-libraries.txt
    tests/reference/README.md)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${PROJECT_SOURCE_DIR}/${file} DESTINATION ${data}/doc/parlor/${folder})
endforeach()

if(NOT LINUX)
    return()
endif()

install(FILES man/parlor.1 man/parlor-cli.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
if(TARGET parlor-worker)
    install(TARGETS parlor-worker COMPONENT worker)
    install(FILES man/parlor-worker.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT worker)
endif()

install(FILES completions/parlor-cli.bash DESTINATION ${data}/bash-completion/completions RENAME parlor-cli)
install(FILES completions/parlor-cli.fish DESTINATION ${data}/fish/vendor_completions.d)
# Under /usr, Debian's zsh looks only in a folder of its own. The prefix is not known until the installation.
install(CODE [[
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
        set(zsh_folder vendor-completions)
    endif()]])
install(FILES completions/parlor-cli.zsh DESTINATION "${data}/zsh/\${zsh_folder}" RENAME _parlor-cli)

install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/parlor.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
# For desktops that draw no SVG. Each is from `rsvg-convert --width SIZE`.
foreach(size 48 256)
    install(FILES icons/parlor-${size}.png DESTINATION ${data}/icons/hicolor/${size}x${size}/apps RENAME parlor.png)
endforeach()
install(FILES parlor-mime.xml DESTINATION ${data}/mime/packages RENAME parlor.xml)
install(FILES app.parlor.parlor.metainfo.xml DESTINATION ${data}/metainfo)

configure_file(install_entry.cmake.in install_entry.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_entry.cmake)

include(debian/packages.cmake)
