#include "app/documents/odt/forms.h"

#include "app/documents/office/office_file.h"
#include "app/documents/text/markup.h"

namespace parlor::app {
namespace {

/// What the user left it at, or else what it starts as.
QString present(const XmlNode& control, const QString& attribute) {
    const QString current = control.attribute(QString("current-" + attribute));
    return current.isNull() ? control.attribute(attribute) : current;
}

QString textOf(const XmlNode& control) {
    const QString label = control.attribute(u"label");
    if (control.name == u"checkbox" || control.name == u"radio")
        return (checkBox(present(control, "state") == u"checked" || present(control, "selected") == u"true") + u' ' +
                label)
            .trimmed();
    if (control.name == u"listbox") {
        const QList<const XmlNode*> options = control.descendants(u"option");
        const bool isChosen = std::ranges::any_of(
            options, [](const XmlNode* each) { return each->attribute(u"current-selected") == u"true"; });
        QStringList chosen;
        for (const XmlNode* option : options)
            if (option->attribute(isChosen ? u"current-selected" : u"selected") == u"true")
                chosen << option->attribute(u"label");
        return chosen.join(", ");
    }
    if (control.name == u"password" || control.name == u"hidden")
        return {};
    QString text;
    for (const XmlNode* paragraph : control.descendants(u"p"))
        addLine(text, paragraph->text);
    return !label.isEmpty() ? label : !text.isEmpty() ? text : present(control, "value");
}

} // namespace

QHash<QString, QString> controlTexts(const XmlNode& forms) {
    QHash<QString, QString> texts;
    for (const XmlNode& each : forms.children)
        if (each.name == u"form")
            texts.insert(controlTexts(each));
        else
            texts[each.attribute(u"id")] = textOf(each);
    return texts;
}

QString fieldmarkText(const XmlNode& fieldmark) {
    QHash<QString, QString> values;
    QStringList entries;
    for (const XmlNode& parameter : fieldmark.children)
        if (parameter.attribute(u"name") == u"Dropdown_ListEntry")
            entries << parameter.attribute(u"value");
        else
            values.insert(parameter.attribute(u"name"), parameter.attribute(u"value"));
    if (fieldmark.attribute(u"type").endsWith(u"FORMCHECKBOX"))
        return checkBox(values.value("Checkbox_Checked") == u"true");
    return entries.value(values.value("Dropdown_Selected").toInt());
}

} // namespace parlor::app
