#include "app/documents/office/office_file.h"

#include "app/documents/refusal.h"

#include <zip.h>

namespace parlor::app {
namespace {

constexpr int mostDepth = 200;
constexpr qsizetype mostUnpackedBytes = 3 * mostPartBytes;

const XmlNode& noNode() {
    static const XmlNode none;
    return none;
}

QString valueIn(const QXmlStreamAttributes& attributes, QStringView name) {
    for (const QXmlStreamAttribute& each : attributes)
        if (each.name() == name)
            return each.value().isEmpty() ? QString("") : each.value().toString();
    return {};
}

zip* openArchive(const QByteArray& bytes) {
    zip_source_t* source = zip_source_buffer_create(bytes.constData(), bytes.size(), 0, nullptr);
    zip* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
    if (archive == nullptr) {
        zip_source_free(source);
        refuseAsDamaged();
    }
    return archive;
}

} // namespace

OfficeFile::OfficeFile(const QByteArray& archive, std::stop_token stop)
    : archive_(openArchive(archive), zip_discard), stop_(std::move(stop)) {}

QByteArray OfficeFile::bytes(const QString& part) const {
    const zip_int64_t index = zip_name_locate(archive_.get(), part.toUtf8().constData(), ZIP_FL_NOCASE);
    if (index < 0)
        return {};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive_.get(), index, 0), zip_fclose);
    if (!file)
        refuseAsDamaged();
    // The size that the archive states may be false.
    QByteArray bytes;
    QByteArray piece(1 << 16, Qt::Uninitialized);
    while (const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size())) {
        if (count < 0)
            refuseAsDamaged();
        if (bytes.append(piece.constData(), count).size() > mostPartBytes)
            refuseAsTooLarge(mostPartBytes);
    }
    unpacked_ += bytes.size();
    if (unpacked_ > mostUnpackedBytes)
        refuseAsTooLarge(mostUnpackedBytes);
    return bytes;
}

void OfficeFile::checkStop() const {
    if (stop_.stop_requested())
        throw Cancelled();
}

const XmlNode& XmlNode::child(QStringView wanted) const {
    const auto found = std::ranges::find_if(children, [&](const XmlNode& each) { return each.name == wanted; });
    return found != children.end() ? *found : noNode();
}

const XmlNode& XmlNode::child(std::size_t index) const {
    return index < children.size() ? children[index] : noNode();
}

const XmlNode& XmlNode::descendant(QStringView wanted) const {
    for (const XmlNode& each : children)
        if (const XmlNode& found = each.name == wanted ? each : each.descendant(wanted))
            return found;
    return noNode();
}

QList<const XmlNode*> XmlNode::descendants(QStringView wanted) const {
    QList<const XmlNode*> found;
    for (const XmlNode& each : children)
        found += each.name == wanted ? QList{&each} : each.descendants(wanted);
    return found;
}

QString XmlNode::attribute(QStringView wanted) const {
    return valueIn(attributes, wanted);
}

QString XmlNode::relationship() const {
    for (const QXmlStreamAttribute& each : attributes)
        if (each.name() == u"id" && !each.namespaceUri().isEmpty())
            return each.value().toString();
    return {};
}

bool XmlNode::isOn(QStringView ofChild) const {
    const QString state = value(ofChild);
    return child(ofChild) && state != u"0" && state != u"false" && state != u"off" && state != u"none";
}

XmlPart::XmlPart(const OfficeFile& file, const QString& part) : file_(file) {
    const QByteArray bytes = file.bytes(part);
    reader_.addData(bytes);
    while (!bytes.isEmpty() && depth_ == 0)
        next();
}

QXmlStreamReader::TokenType XmlPart::next() {
    file_.checkStop();
    const QXmlStreamReader::TokenType token = reader_.readNext();
    depth_ += reader_.isStartElement() ? 1 : reader_.isEndElement() ? -1 : 0;
    if (reader_.hasError() || !reader_.entityDeclarations().isEmpty() || depth_ > mostDepth)
        refuseAsDamaged();
    return token;
}

void XmlPart::children(const std::function<void(const QString&)>& visit,
                       const std::function<void(QStringView)>& visitText) {
    const int own = depth_;
    while (own > 0 && depth_ >= own) {
        const QXmlStreamReader::TokenType token = next();
        if (token == QXmlStreamReader::StartElement && depth_ == own + 1)
            visit(name());
        else if (token == QXmlStreamReader::Characters && depth_ == own && visitText)
            visitText(reader_.text());
    }
}

QString XmlPart::attribute(QStringView name) const {
    return valueIn(reader_.attributes(), name);
}

int XmlPart::number(QStringView name, int fallback, int most) const {
    bool isNumber = false;
    const int value = attribute(name).toInt(&isNumber);
    return isNumber ? std::clamp(value, 0, most) : fallback;
}

QString XmlPart::text() {
    QString all;
    children([](const QString&) {}, [&](QStringView piece) { all += piece; });
    return all;
}

XmlNode XmlPart::tree() {
    int nodes = 0;
    return tree(nodes);
}

XmlNode XmlPart::tree(int& nodes) {
    if (++nodes > mostNodes)
        throw Refusal(
            Refusal::tr("It has a slide, chart, formula or list of more than %L1 parts. Attach a copy without that.")
                .arg(mostNodes));
    XmlNode node{name(), {}, {}, {}};
    // The reader's own attributes share its buffer, which it would then copy for every element.
    for (const QXmlStreamAttribute& each : reader_.attributes())
        node.attributes.append(each.name() == u"id" ? each.namespaceUri().toString() : QString(),
                               each.name().toString(), each.value().toString());
    children([&](const QString&) { node.children.push_back(tree(nodes)); },
             [&](QStringView piece) { node.text += piece; });
    return node;
}

} // namespace parlor::app
