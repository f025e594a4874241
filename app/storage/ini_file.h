#pragma once

#include <QVariantMap>

namespace parlor::app {

/// Settings in QSettings' INI format. QSettings reads the file but never writes it, since it empties the file when the
/// disk is full. Values are strings, lists of strings, sizes, or whatever converts to a string.
class IniFile {
public:
    /// Also closes the file to other users.
    explicit IniFile(QString path);

    const QString& path() const { return path_; }
    QStringList keys() const { return values_.keys(); }
    bool contains(const QString& key) const { return values_.contains(key); }
    QVariant value(const QString& key, const QVariant& otherwise = {}) const { return values_.value(key, otherwise); }

    /// These two change nothing on the disk until `save`, and return whether they made a difference.
    bool setValue(const QString& key, const QVariant& value);
    bool remove(const QString& key) { return values_.remove(key) > 0; }

    /// Throws an Error that names the file and the cause, and leaves the file as it was.
    void save() const;

private:
    QString path_;
    QVariantMap values_;
    bool wasUnreadable_ = false;
};

} // namespace parlor::app
