#include "app/documents/office/relationships.h"

#include "app/documents/office/office_file.h"

#include <QDir>

namespace parlor::app {

Relationships::Relationships(const OfficeFile& file, const QString& part) {
    const QString folder = part.left(part.lastIndexOf(u'/') + 1);
    XmlPart xml(file, folder + "_rels/" + part.mid(folder.size()) + ".rels");
    xml.children([&](const QString&) {
        QString target = xml.attribute(u"Target");
        if (xml.attribute(u"TargetMode") != u"External")
            target = QDir::cleanPath(target.startsWith(u'/') ? target.mid(1) : folder + target);
        byId_[xml.attribute(u"Id")] = target;
        byType_[xml.attribute(u"Type").section(u'/', -1)] = target;
    });
}

} // namespace parlor::app
