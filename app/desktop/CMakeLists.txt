find_package(Qt6 6.4 REQUIRED COMPONENTS Concurrent Network Quick Sql)
find_package(QCoro6 REQUIRED COMPONENTS Core)
find_package(PkgConfig REQUIRED)
pkg_check_modules(md4c REQUIRED IMPORTED_TARGET md4c)
pkg_check_modules(harfbuzz REQUIRED IMPORTED_TARGET harfbuzz)

file(GLOB_RECURSE qml_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/qml/*.qml)
foreach(file IN LISTS qml_files)
    file(RELATIVE_PATH alias ${PROJECT_SOURCE_DIR}/qml ${file})
    set_source_files_properties(${file} PROPERTIES QT_RESOURCE_ALIAS ${alias})
endforeach()
set_source_files_properties(${PROJECT_SOURCE_DIR}/qml/Theme.qml PROPERTIES QT_QML_SINGLETON_TYPE ON)

# From Qt 6.8, a file in a subfolder of qml/ sees the whole module.
if(QT_KNOWN_POLICY_QTP0004)
    qt_policy(SET QTP0004 NEW)
endif()

# Everything of the window but main(), as one static QML module that the program and the tests share.
set(CMAKE_AUTOMOC ON)
set(app ${PROJECT_SOURCE_DIR}/app)
set(folders chat composer content controllers database desktop documents/excerpts files history inference library
    message printing projects replies search settings speeds store)
list(TRANSFORM folders PREPEND ${app}/)
qt_add_library(parlor_app STATIC)
parlor_add_sources(parlor_app ${folders} EXCEPT main.cpp ${app}/library/core)
# It imports the QML plugin, which the users of its neighbours need not link.
set_source_files_properties(desktop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Whole books are searched for excerpts.
parlor_optimise(-O2 ${app}/documents/excerpts)
# A search goes through every passage's vector.
parlor_optimise(-O3 ${app}/search/vectors.cpp)

# Without its bytecode in the program, Qt would keep that on the disk, and crash on a file that a full disk cut short.
set_target_properties(parlor_app PROPERTIES QT_QMLCACHEGEN_ARGUMENTS --only-bytecode)
qt_add_qml_module(parlor_app URI Parlor VERSION 1.0 RESOURCE_PREFIX /qt/qml
    OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/qml/Parlor IMPORT_PATH ${PROJECT_BINARY_DIR}/qml
    DEPENDENCIES QtQuick QML_FILES ${qml_files})
# It comes as a source for each QML file. One by one, they would take a minute to compile.
get_target_property(bytecode parlor_app SOURCES)
list(FILTER bytecode INCLUDE REGEX "_qml\\.cpp$")
set_source_files_properties(${bytecode} PROPERTIES UNITY_GROUP bytecode)
set_target_properties(parlor_app PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*)
list(FILTER resources EXCLUDE REGEX "\\.ts$")
include(${app}/settings/translations.cmake)
qt_add_resources(parlor_app resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

target_precompile_headers(parlor_app PRIVATE <QAbstractListModel> <QDateTime> <QDir> <QFuture> <QGuiApplication>
    <QJsonArray> <QJsonDocument> <QJsonObject> <QQmlEngine> <QRegularExpression> <QTimer> <QUrl> <QCoro/QCoroTask>
    <deque> <filesystem> <span> <stop_token>)

# The generated type registration includes each header by its bare name.
parlor_find_sources(header_folders ${folders})
list(TRANSFORM header_folders REPLACE "/[^/]+$" "")
list(REMOVE_DUPLICATES header_folders)
target_include_directories(parlor_app PRIVATE ${header_folders})
target_link_libraries(parlor_app
    PUBLIC parlor_engine Qt6::Concurrent Qt6::Network Qt6::Quick Qt6::Sql QCoro6::Core parlor_library
        parlor_documents parlor_server parlor_tools
    PRIVATE PkgConfig::harfbuzz PkgConfig::libzip PkgConfig::md4c)
if(LINUX)
    find_package(Qt6 6.4 REQUIRED COMPONENTS DBus)
    target_link_libraries(parlor_app PUBLIC Qt6::DBus)
elseif(WIN32)
    target_link_libraries(parlor_app PRIVATE Qt6::GuiPrivate)
endif()

add_executable(parlor WIN32 main.cpp)
target_link_libraries(parlor PRIVATE parlor_app parlor_appplugin)
