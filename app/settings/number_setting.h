#pragma once

#include <QObject>
#include <QtQmlIntegration/qqmlintegration.h>

#include <optional>

namespace parlor::app {

class SettingsFile;

/// The top of the range of any setting that counts tokens.
constexpr double mostTokens = 1 << 30;

/// A number that follows a default, often the model's, until the user chooses another.
class NumberSetting : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Settings")

    Q_PROPERTY(double value READ value NOTIFY changed)
    Q_PROPERTY(QString text READ text NOTIFY changed)
    Q_PROPERTY(bool chosen READ isChosen NOTIFY changed)
    Q_PROPERTY(double minimum READ minimum CONSTANT)
    Q_PROPERTY(double maximum READ maximum NOTIFY changed)
    Q_PROPERTY(QString defaultText READ defaultText NOTIFY changed)
    Q_PROPERTY(QString rangeHint READ rangeHint NOTIFY changed)

public:
    struct Range {
        double minimum = 0;
        double maximum = 1;
        int decimals = 0;
    };

    NumberSetting(SettingsFile& store, QString key, Range range, double defaultValue);
    /// One that its owner stores.
    NumberSetting(QString name, Range range, double defaultValue);

    double value() const { return std::min(chosen_.value_or(default_), range_.maximum); }
    int integer() const { return static_cast<int>(value()); }
    std::optional<double> chosen() const { return chosen_; }
    bool isChosen() const { return chosen_.has_value(); }
    double minimum() const { return range_.minimum; }
    double maximum() const { return range_.maximum; }

    /// In the user's locale.
    QString text() const { return format(value()); }
    QString defaultText() const { return format(default_); }
    QString rangeHint() const;

    /// Rounds the value and brings it into range.
    Q_INVOKABLE void set(double value) { choose(value); }
    Q_INVOKABLE void reset() { choose(std::nullopt); }
    void choose(std::optional<double> value);

    /// Takes a number as the user's locale writes it, or with a decimal point; nothing at all is a reset. Returns
    /// false, with no change, for anything else or for a number out of range.
    Q_INVOKABLE bool enter(const QString& text);

    QString name() const { return name_; }
    /// Takes a stored choice, which is no edit. Anything but a number in range is none.
    void show(const QVariant& stored);

    void setDefault(double value);
    /// A larger choice is kept, and holds again once there is room for it.
    void setMaximum(double maximum);

signals:
    void changed();
    void valueChanged();
    /// The user's choice has changed.
    void edited();

private:
    QString format(double number) const;
    bool holds(double number) const { return number >= range_.minimum && number <= range_.maximum; }
    void announce(double oldValue);

    QString name_;
    Range range_;
    double default_;
    std::optional<double> chosen_;
};

} // namespace parlor::app
