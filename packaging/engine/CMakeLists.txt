# The engine as a CMake package: find_package(Parlor), then link Parlor::Engine.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Parlor)
set_target_properties(parlor_engine PROPERTIES EXPORT_NAME Engine)
install(TARGETS parlor_engine EXPORT ParlorTargets
    ARCHIVE COMPONENT engine
    FILE_SET HEADERS DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/parlor COMPONENT engine)
install(EXPORT ParlorTargets NAMESPACE Parlor:: DESTINATION ${package_folder} COMPONENT engine)

write_basic_package_version_file(ParlorConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ParlorConfig.cmake openblas.cmake ${CMAKE_CURRENT_BINARY_DIR}/ParlorConfigVersion.cmake
    DESTINATION ${package_folder} COMPONENT engine)
