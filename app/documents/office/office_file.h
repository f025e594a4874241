#pragma once

#include <QXmlStreamReader>

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

struct zip;

/// What office files and books have in common. Whatever is wrong with a file is thrown as a Refusal.
namespace parlor::app {

/// A ZIP archive of parts. Its bytes must outlive it.
class OfficeFile {
public:
    OfficeFile(const QByteArray& archive, std::stop_token stop);

    /// Empty if there is no such part.
    QByteArray bytes(const QString& part) const;
    void checkStop() const;

private:
    std::unique_ptr<zip, void (*)(zip*)> archive_;
    std::stop_token stop_;
    mutable qsizetype unpacked_ = 0;
};

/// An element held whole, for small things that cannot be read in one pass, such as a formula. Names are local.
struct XmlNode {
    QString name;
    QXmlStreamAttributes attributes;
    QString text; ///< Its own, without its children's.
    std::vector<XmlNode> children;

    explicit operator bool() const { return !name.isEmpty(); }
    /// These give a node without a name if there is none.
    const XmlNode& child(QStringView wanted) const;
    const XmlNode& child(std::size_t index) const;
    const XmlNode& descendant(QStringView wanted) const;
    /// The outermost of that name.
    QList<const XmlNode*> descendants(QStringView wanted) const;
    /// Null if there is none.
    QString attribute(QStringView wanted) const;
    /// The r:id, which an id of the element's own may stand beside.
    QString relationship() const;
    /// Word's way to give a value, and a switch.
    QString value(QStringView ofChild) const { return child(ofChild).attribute(u"val"); }
    bool isOn(QStringView ofChild) const;
};

/// The most nodes that are held at once.
constexpr int mostNodes = 2'000'000;

/// XML Schema spells it in two ways.
inline bool isTrue(const QString& value) {
    return value == u"1" || value == u"true";
}

/// Walks a part's elements by their local names, starting at its root. A part that is absent has none.
class XmlPart {
public:
    XmlPart(const OfficeFile& file, const QString& part);

    /// Visits each child of the present element, and each stretch of text between them. What a visit leaves unread of
    /// its child is skipped.
    void children(const std::function<void(const QString& name)>& visit,
                  const std::function<void(QStringView text)>& visitText = {});
    QString name() const { return reader_.name().toString(); }
    QString attribute(QStringView name) const;
    int number(QStringView name, int fallback, int most) const;
    /// These read the rest of the present element.
    QString text();
    XmlNode tree();
    /// For trees that are held together. `nodes` counts those of all.
    XmlNode tree(int& nodes);

private:
    QXmlStreamReader::TokenType next();

    const OfficeFile& file_;
    QXmlStreamReader reader_;
    int depth_ = 0;
};

} // namespace parlor::app
