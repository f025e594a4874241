# Reading these again for each source would take half of the build.
set(common_qt_headers <QCoreApplication> <QDateTime> <QDir> <QFuture> <QJsonArray> <QJsonDocument> <QJsonObject>
    <QRegularExpression> <QTimer> <QUrl> <QCoro/QCoroTask> <deque> <filesystem> <span> <stop_token>)

add_subdirectory(storage)
add_subdirectory(documents)
add_subdirectory(library/core)
add_subdirectory(server)
add_subdirectory(cli)
add_subdirectory(desktop)
add_subdirectory(worker)
