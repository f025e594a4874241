#include "app/settings/number_setting.h"

#include <QLocale>
#include <QSettings>

#include <cmath>

namespace parlor::app {
namespace {

std::optional<double> parse(const QString& text, QLocale locale, bool whole) {
    // In a fraction, a group separator can only be another locale's decimal mark: "0,350" must not become 350.
    locale.setNumberOptions(whole ? QLocale::DefaultNumberOptions : QLocale::RejectGroupSeparator);
    bool valid = false;
    const double number = whole ? static_cast<double>(locale.toLongLong(text, &valid)) : locale.toDouble(text, &valid);
    return valid ? std::optional(number) : std::nullopt;
}

} // namespace

NumberSetting::NumberSetting(QSettings& store, QString key, Range range, double defaultValue)
    : store_(store), key_(std::move(key)), range_(range), default_(defaultValue) {
    chosen_ = stored();
}

std::optional<double> NumberSetting::stored() const {
    bool valid = false;
    const double number = store_.value(key_).toDouble(&valid);
    return valid && holds(number) ? std::optional(number) : std::nullopt;
}

void NumberSetting::show(std::optional<double> value) {
    const double oldValue = this->value();
    chosen_ = value;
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
    if (value)
        store_.setValue(key_, QString::number(*value, 'f', range_.decimals));
    else
        store_.remove(key_);
    announce(oldValue);
    emit edited();
}

bool NumberSetting::enter(const QString& text) {
    if (text.trimmed().isEmpty()) {
        reset();
        return true;
    }
    const bool whole = range_.decimals == 0;
    auto number = parse(text, QLocale(), whole);
    if (!number && !whole)
        number = parse(text, QLocale::c(), whole);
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
