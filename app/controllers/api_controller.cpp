#include "app/controllers/api_controller.h"

#include "app/inference/engine_thread.h"
#include "app/server/server.h"
#include "app/server/work/dispatcher.h"

#include <QUuid>

namespace parlor::app {
namespace {

namespace name {
constexpr auto enabled = "api/enabled";
constexpr auto port = "api/port";
constexpr auto parallel = "api/parallel";
constexpr auto address = "api/address";
constexpr auto key = "api/key";
constexpr auto origins = "api/origins";
constexpr auto hosts = "api/hosts";
} // namespace name

std::vector<std::string> itemsOf(QString list) {
    std::vector<std::string> items;
    for (const QString& item : list.replace(u',', u' ').split(u' ', Qt::SkipEmptyParts))
        items.push_back(item.toStdString());
    return items;
}

QString describeRequest(const server::Progress& request) {
    using enum server::Job;
    const QString job = request.job == Chat         ? ApiController::tr("Chat")
                        : request.job == Completion ? ApiController::tr("Completion")
                        : request.job == Counting   ? ApiController::tr("Counting tokens")
                        : request.job == Embedding  ? ApiController::tr("Embedding")
                                                    : ApiController::tr("Ranking");
    QString stage = ApiController::tr("waiting");
    if (request.stage == server::Progress::Stage::Writing)
        stage = ApiController::tr("written %L1 tokens").arg(request.written);
    else if (request.stage == server::Progress::Stage::Reading)
        stage = (request.job == Embedding || request.job == Ranking ? ApiController::tr("read %L1 of %L2 texts")
                                                                    : ApiController::tr("read %L1 of %L2 tokens"))
                    .arg(request.read)
                    .arg(request.toRead);
    const auto age =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - request.arrival);
    QStringList parts{job, QString::fromStdString(request.model), stage, ApiController::tr("%L1 s").arg(age.count())};
    parts.removeAll(QString());
    return parts.join(" · ");
}

} // namespace

ApiController::ApiController(EngineThread& engine, const QString& file)
    : engine_(engine), dispatcher_(std::make_unique<server::Dispatcher>(engine.scheduler())),
      store_(file, formatVersion), port_(store_, name::port, {0, 65535}, server::Access::usualPort),
      parallel_(store_, name::parallel, {1, server::limits::parallel}, server::limits::usualParallel) {
    dispatcher_->setParallel(parallel_.integer());
    connect(&parallel_, &NumberSetting::valueChanged, this, [this] { dispatcher_->setParallel(parallel_.integer()); });
    connect(&port_, &NumberSetting::edited, this, &ApiController::apply);
    connect(&store_, &SettingsFile::problemChanged, this, &ApiController::changed);
    apply();
}

ApiController::~ApiController() = default;

bool ApiController::isEnabled() const {
    return store_.value(name::enabled).toString() == "true";
}

void ApiController::setEnabled(bool enabled) {
    store(name::enabled, enabled ? "true" : "false");
}

QString ApiController::address() const {
    return store_.value(name::address).toString();
}

void ApiController::setAddress(const QString& address) {
    store(name::address, address);
}

QString ApiController::key() const {
    return store_.value(name::key).toString();
}

void ApiController::setKey(const QString& key) {
    store(name::key, key);
}

void ApiController::makeKey() {
    setKey("parlor-" + QUuid::createUuid().toString(QUuid::Id128));
}

QString ApiController::origins() const {
    return store_.value(name::origins).toString();
}

void ApiController::setOrigins(const QString& origins) {
    store(name::origins, origins);
}

QString ApiController::hosts() const {
    return store_.value(name::hosts).toString();
}

void ApiController::setHosts(const QString& hosts) {
    store(name::hosts, hosts);
}

QString ApiController::url() const {
    return server_ ? QString::fromStdString(server_->url()) : QString();
}

QStringList ApiController::describeRequests() const {
    QStringList lines;
    for (const server::Progress& request : dispatcher_->requests())
        lines << describeRequest(request);
    return lines;
}

void ApiController::store(const char* name, const QString& value) {
    if (store_.value(name).toString() == value.trimmed())
        return;
    store_.setValue(name, value.trimmed());
    apply();
}

server::Access ApiController::access() const {
    server::Access chosen{
        .port = port_.integer(), .key = key().toStdString(), .origins = itemsOf(origins()), .hosts = itemsOf(hosts())};
    if (!address().isEmpty())
        chosen.address = address().toStdString();
    return chosen;
}

void ApiController::apply() {
    // A crash must not bring back a key or an address that the user has withdrawn.
    store_.saveNow();
    const bool wasListening = std::exchange(server_, nullptr) != nullptr;
    problem_.clear();
    try {
        if (isEnabled())
            server_ = std::make_unique<server::Server>(access(), *dispatcher_);
    } catch (const Error& error) {
        problem_ = QString::fromUtf8(error.what());
    }
    if (wasListening && !server_)
        engine_.freeApiMemory();
    emit changed();
}

} // namespace parlor::app
