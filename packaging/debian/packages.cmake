# Two packages for the release that builds them, so that only those who want parlor-worker get MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Parlor authors <maintainers@parlor.invalid>")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_PARLOR_GLYPH_LIST ${PARLOR_GLYPH_LIST})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/add_documents.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_COMPONENTS_ALL app)
set(CPACK_DEBIAN_APP_PACKAGE_NAME parlor)
set(CPACK_DEBIAN_APP_DESCRIPTION
    "Parlor runs GGUF files and Hugging Face models on the processor or a GPU.
It has a window with saved and searchable chats, a command line, and a local
server with OpenAI's API.")

# dpkg-shlibdeps sees only what is linked, and not QML modules, plugins or fonts.
cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_ID)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packages.txt)
file(STRINGS packages.txt loaded REGEX "^app(:${release})? ")
list(TRANSFORM loaded REPLACE "^[^ ]+ +([^ ]+).*" "\\1")
list(JOIN loaded ", " CPACK_DEBIAN_APP_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_APP_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_APP_PACKAGE_SUGGESTS parlor-worker)

if(TARGET parlor-worker)
    list(APPEND CPACK_COMPONENTS_ALL worker)
    set(CPACK_DEBIAN_WORKER_PACKAGE_NAME parlor-worker)
    set(CPACK_DEBIAN_WORKER_PACKAGE_DEPENDS openmpi-bin)
    set(CPACK_DEBIAN_WORKER_DESCRIPTION
        "This package lets Parlor spread a model's layers over several computers,
through Open MPI and SSH. Each of them needs it.")
endif()

include(CPack)
