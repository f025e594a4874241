#include "app/documents/web/controls.h"

#include "app/documents/office/office_file.h"
#include "app/documents/text/markup.h"

namespace parlor::app {
namespace {

QString inputText(const XmlNode& input) {
    const QString type = input.attribute(u"type").toLower();
    if (type == u"hidden" || type == u"password")
        return {};
    if (type == u"checkbox" || type == u"radio")
        return checkBox(!input.attribute(u"checked").isNull());
    const QString value = input.attribute(u"value");
    const QString prompt = input.attribute(u"placeholder");
    return value.isEmpty() && !prompt.isEmpty() ? labelled("Not filled in", prompt) : value;
}

QString chosenOptions(const XmlNode& select) {
    const QList<const XmlNode*> options = select.descendants(u"option");
    QStringList chosen;
    for (const XmlNode* option : options)
        if (!option->attribute(u"selected").isNull())
            chosen << plainTextIn(*option).simplified();
    const bool showsFirst = chosen.isEmpty() && !options.isEmpty() && select.attribute(u"multiple").isNull();
    return showsFirst ? plainTextIn(*options.first()) : chosen.join(", ");
}

void appendText(const XmlNode& node, QString& text) {
    text += node.text;
    for (const XmlNode& child : node.children)
        appendText(child, text);
}

} // namespace

QString plainTextIn(const XmlNode& element) {
    QString text;
    appendText(element, text);
    return text;
}

std::optional<QString> htmlControlText(const XmlNode& element) {
    if (element.name == u"input")
        return inputText(element);
    if (element.name == u"select")
        return chosenOptions(element);
    return std::nullopt;
}

} // namespace parlor::app
