#include "app/storage/ini_file.h"

#include "app/storage/saving.h"
#include "engine/base/fail.h"
#include "engine/base/system/replace_file.h"

#include <QDateTime>
#include <QFileInfo>
#include <QSettings>
#include <QSize>

namespace parlor::app {
namespace {

QString escapedKey(const QString& key) {
    QString escaped;
    for (const QChar letter : key) {
        if (letter == u'/')
            escaped += u'\\';
        else if (letter.unicode() < 0x80 && (letter.isLetterOrNumber() || QStringView(u"_-.").contains(letter)))
            escaped += letter;
        else
            escaped += QString::asprintf(letter.unicode() <= 0xFF ? "%%%02X" : "%%U%04X", letter.unicode());
    }
    return escaped;
}

QString escapedText(QString text) {
    // A leading @ names a type.
    if (text.startsWith(u'@'))
        text.prepend(u'@');
    const bool isPlain = std::ranges::all_of(
        text, [](QChar letter) { return letter.isLetterOrNumber() || QStringView(u"_-./").contains(letter); });
    text.replace(u'\\', "\\\\").replace(u'"', "\\\"").replace(u'\n', "\\n").replace(u'\r', "\\r");
    return isPlain ? text : u'"' + text + u'"';
}

QString escapedValue(const QVariant& value) {
    if (value.typeId() == QMetaType::QSize)
        return QString::asprintf("@Size(%d %d)", value.toSize().width(), value.toSize().height());
    if (value.isValid() && value.typeId() != QMetaType::QStringList)
        return escapedText(value.toString());
    QStringList items = value.toStringList();
    std::ranges::transform(items, items.begin(), escapedText);
    return items.isEmpty() ? "@Invalid()" : items.join(", ");
}

} // namespace

IniFile::IniFile(QString path) : path_(std::move(path)) {
    keepPrivate(pathOf(path_));
    const QSettings stored(path_, QSettings::IniFormat);
    for (const QString& key : stored.allKeys())
        values_.insert(key, stored.value(key));
    wasUnreadable_ = stored.status() == QSettings::AccessError;
}

bool IniFile::setValue(const QString& key, const QVariant& value) {
    if (contains(key) && escapedValue(values_[key]) == escapedValue(value))
        return false;
    values_.insert(key, value);
    return true;
}

void IniFile::save() const {
    if (wasUnreadable_)
        fail("{} could not be read, so it is left as it is.", path_.toStdString());
    QMap<QString, QString> sections;
    for (const auto& [key, value] : values_.asKeyValueRange()) {
        const qsizetype slash = key.indexOf(u'/');
        sections[slash < 0 ? "General" : escapedKey(key.first(slash))] +=
            escapedKey(key.sliced(slash + 1)) + u'=' + escapedValue(value) + u'\n';
    }
    QStringList text;
    for (const auto& [name, lines] : sections.asKeyValueRange())
        text << u'[' + name + "]\n" + lines;

    const QDateTime before = QFileInfo(path_).lastModified();
    saveFile(path_, text.join(u'\n').toUtf8());
    // QSettings would answer from its memory for a file of the same size and time.
    QFile file(path_);
    if (before.isValid() && QFileInfo(path_).lastModified() <= before && file.open(QIODevice::ReadOnly))
        file.setFileTime(before.addMSecs(1), QFile::FileModificationTime);
}

} // namespace parlor::app
