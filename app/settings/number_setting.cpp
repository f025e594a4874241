#include "app/settings/number_setting.h"

#include "app/settings/settings_file.h"

#include <QLocale>

#include <cmath>

namespace parlor::app {
namespace {

std::optional<double> parseNumber(const QString& text, QLocale locale, bool whole) {
    // In a fraction, a group separator can only be another locale's decimal mark: "0,350" must not become 350.
    locale.setNumberOptions(whole ? QLocale::DefaultNumberOptions : QLocale::RejectGroupSeparator);
    bool valid = false;
    const double number = whole ? static_cast<double>(locale.toLongLong(text, &valid)) : locale.toDouble(text, &valid);
    return valid ? std::optional(number) : std::nullopt;
}

} // namespace

NumberSetting::NumberSetting(QString name, Range range, double defaultValue)
    : name_(std::move(name)), range_(range), default_(defaultValue) {}

NumberSetting::NumberSetting(SettingsFile& store, QString key, Range range, double defaultValue)
    : NumberSetting(std::move(key), range, defaultValue) {
    show(store.value(name_));
    connect(this, &NumberSetting::edited, this, [this, &store] {
        if (chosen_)
            store.setValue(name_, QString::number(*chosen_, 'f', range_.decimals));
        else
            store.remove(name_);
    });
}

void NumberSetting::show(const QVariant& stored) {
    const double oldValue = value();
    bool valid = false;
    const double number = stored.toDouble(&valid);
    chosen_ = valid && holds(number) ? std::optional(number) : std::nullopt;
    announce(oldValue);
}

QString NumberSetting::rangeHint() const {
    const QString hint =
        range_.decimals == 0 ? tr("Type a whole number from %1 to %2.") : tr("Type a number from %1 to %2.");
    return hint.arg(format(range_.minimum), format(range_.maximum));
}

void NumberSetting::choose(std::optional<double> value) {
    if (value) {
        const double scale = std::pow(10, range_.decimals);
        value = std::clamp(std::round(*value * scale) / scale, range_.minimum, range_.maximum);
    }
    if (value == chosen_)
        return;
    const double oldValue = this->value();
    chosen_ = value;
    announce(oldValue);
    emit edited();
}

bool NumberSetting::enter(const QString& text) {
    if (text.trimmed().isEmpty()) {
        reset();
        return true;
    }
    const bool whole = range_.decimals == 0;
    auto number = parseNumber(text, QLocale(), whole);
    if (!number && !whole)
        number = parseNumber(text, QLocale::c(), whole);
    if (!number || !holds(*number))
        return false;
    choose(number);
    return true;
}

void NumberSetting::setDefault(double value) {
    const double oldValue = this->value();
    default_ = value;
    announce(oldValue);
}

void NumberSetting::setMaximum(double maximum) {
    const double oldValue = value();
    range_.maximum = std::max(maximum, range_.minimum);
    announce(oldValue);
}

QString NumberSetting::format(double number) const {
    QLocale locale;
    locale.setNumberOptions(QLocale::OmitGroupSeparator);
    return locale.toString(number, 'f', range_.decimals);
}

void NumberSetting::announce(double oldValue) {
    emit changed();
    if (value() != oldValue)
        emit valueChanged();
}

} // namespace parlor::app
