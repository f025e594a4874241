#include "app/storage/saving.h"

#include "engine/base/system/replace_file.h"

#include <QFileInfo>

namespace parlor::app {

void saveFile(const QString& path, const QByteArray& contents) {
    if (const QString folder = QFileInfo(path).path(); !QFileInfo::exists(folder))
        makePrivateFolder(pathOf(folder));
    replaceFile(pathOf(path), {contents.constData(), static_cast<std::size_t>(contents.size())});
}

} // namespace parlor::app
