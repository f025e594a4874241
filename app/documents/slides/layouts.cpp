#include "app/documents/slides/layouts.h"

#include "app/documents/drawingml/shapes.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/omissions.h"
#include "app/documents/text/markup.h"

namespace parlor::app {

Bullets SlideLayout::bulletsAt(const XmlNode& place) const {
    return byIndex.value(place.attribute(u"idx"), byKind.value(placeholderKind(place)));
}

QString placeholderKind(const XmlNode& place) {
    const QString type = place.attribute(u"type");
    return type == u"ctrTitle" ? "title" : type.isEmpty() || type == u"obj" ? "body" : type;
}

const SlideLayout& SlideLayouts::read(const QString& part, bool isMaster) {
    if (const auto found = known_.find(part); found != known_.end())
        return found->second;
    const Relationships related(file_, part);
    const SlideLayout master = isMaster ? SlideLayout() : read(related.ofType("slideMaster"), true);
    const XmlNode root = XmlPart(file_, part).tree();

    SlideLayout own;
    own.byKind["body"] = withInherited(bulletsOf(root.child(u"txStyles").child(u"bodyStyle")), master.byKind["body"]);
    const auto noteBullets = [&](const XmlNode& shape, const XmlNode& place) {
        const QString kind = placeholderKind(place);
        const Bullets bullets = withInherited(bulletsOf(shape.child(u"txBody").child(u"lstStyle")),
                                              (isMaster ? own : master).byKind.value(kind));
        if (isMaster)
            own.byKind[kind] = bullets;
        else if (const QString index = place.attribute(u"idx"); !index.isEmpty())
            own.byIndex[index] = bullets;
        return QString();
    };
    Omissions ornaments;
    const QString text =
        ShapeReader{file_, related, ornaments, noteBullets}.allIn(root.child(u"cSld").child(u"spTree"));
    if (const QString shows = root.attribute(u"showMasterSp"); shows.isEmpty() || isTrue(shows))
        own.background = master.background;
    addLine(own.background, text);
    return known_[part] = own;
}

} // namespace parlor::app
