#include "app/settings/host_settings.h"

#include "app/settings/settings_file.h"

#include "engine/base/error.h"
#include "engine/cluster/host_names.h"

namespace parlor::app {
namespace {

namespace key {
constexpr auto list = "hosts/list";
constexpr auto inUse = "hosts/inUse";
} // namespace key

struct Parsed {
    std::vector<std::string> hosts;
    QString problem;
};

Parsed parseList(const QString& list) try {
    return {cluster::parseHosts(list.toStdString()), {}};
} catch (const Error& error) {
    return {{}, QString::fromUtf8(error.what())};
}

} // namespace

QString HostSettings::list() const {
    return store_.value(key::list).toString();
}

void HostSettings::setList(const QString& list) {
    store_.setValue(key::list, list);
    emit changed();
}

QString HostSettings::problem() const {
    return list().trimmed().isEmpty() ? QString() : parseList(list()).problem;
}

void HostSettings::spread(bool on) {
    if (!on)
        setInUse({});
    else if (canApply())
        setInUse(parseList(list()).hosts);
}

bool HostSettings::canApply() const {
    const std::vector<std::string> listed = parseList(list()).hosts;
    return !listed.empty() && listed != inUse();
}

std::vector<std::string> HostSettings::inUse() const {
    return parseList(store_.value(key::inUse).toString()).hosts;
}

void HostSettings::setInUse(const std::vector<std::string>& hosts) {
    std::string lines;
    for (const std::string& host : hosts)
        lines += host + '\n';
    store_.setValue(key::inUse, QString::fromStdString(lines));
    emit changed();
    emit inUseChanged();
}

} // namespace parlor::app
