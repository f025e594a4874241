#include "app/desktop/qml_cache.h"

#include <QDir>
#include <QStandardPaths>
#include <QtEndian>

namespace parlor::app {

void dropCutQmlCaches() {
    // Of QV4::CompiledData::Unit::unitSize, in the part of the header that Qt keeps the same in every version.
    constexpr qsizetype sizeOffset = 24;
    constexpr qsizetype headerBytes = sizeOffset + sizeof(quint32);
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/qmlcache");
    for (const QString& name : folder.entryList(QDir::Files)) {
        QFile file(folder.filePath(name));
        const QByteArray header = file.open(QIODevice::ReadOnly) ? file.read(headerBytes) : QByteArray();
        if (header.size() < headerBytes || file.size() < qFromLittleEndian<quint32>(header.constData() + sizeOffset))
            file.remove();
    }
}

} // namespace parlor::app
