#include "app/storage/shared_data.h"

#include "app/storage/paths.h"
#include "engine/base/system/process.h"

#include <QFileInfo>
#include <QStandardPaths>

namespace parlor::app {

QString findSharedData(const QString& name) {
    static const QString own = toQString(thisProgram().parent_path().parent_path() / "share");
    for (const QString& folder :
         QStringList(own) + QStandardPaths::standardLocations(QStandardPaths::GenericDataLocation))
        if (QString path = folder + u'/' + name; QFileInfo::exists(path))
            return path;
    return {};
}

QString findSharedData(std::initializer_list<QString> names) {
    for (const QString& name : names)
        if (QString path = findSharedData(name); !path.isEmpty())
            return path;
    return {};
}

} // namespace parlor::app
