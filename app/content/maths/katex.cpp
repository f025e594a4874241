#include "app/content/maths/katex.h"

#include "app/content/script_thread.h"
#include "app/storage/shared_data.h"

#include <QFile>
#include <QJSEngine>
#include <QJsonDocument>
#include <QSemaphore>
#include <thread>

namespace parlor::app::maths {
namespace {

QString installed(const QString& name) {
    return findSharedData({"javascript/katex/" + name, "../lib/node_modules/katex/dist/" + name});
}

} // namespace

Katex::Katex(std::chrono::milliseconds patience) : patience_(patience) {}

Katex::~Katex() = default;

bool Katex::run(const QString& path) {
    QFile file(path);
    return file.exists() && file.open(QIODevice::ReadOnly) &&
           !engine_->evaluate(QString::fromUtf8(file.readAll())).isError();
}

void Katex::load() {
    excuseMinifiedScripts();
    engine_ = std::make_unique<QJSEngine>();
    knowsChemistry_ = false;
    engine_->evaluate("var self = this, console = {log() {}, warn() {}, error() {}};");
    if (run(installed("katex.min.js")) && run(":/maths/tree.js"))
        treeOf_ = engine_->globalObject().property("treeOf");
    else
        qInfo("Formulas are shown as their source, since KaTeX is not installed");
}

QJsonArray Katex::parse(const QString& latex) {
    gaveUp_ = false;
    if (!engine_)
        load();
    if (latex.size() > longestFormula || !treeOf_.isCallable())
        return {};
    if (!knowsChemistry_ && (latex.contains(u"\\ce{") || latex.contains(u"\\pu{")))
        knowsChemistry_ = run(installed("contrib/mhchem.js"));

    QSemaphore done;
    std::thread watchdog([&] {
        if (!done.tryAcquire(1, int(patience_.count())))
            engine_->setInterrupted(true);
    });
    QString json;
    if (const QJSValue tree = treeOf_.call({latex}); tree.isString())
        json = tree.toString();
    done.release();
    watchdog.join();

    gaveUp_ = engine_->isInterrupted();
    if (gaveUp_) {
        // Dropping the engine frees whatever the interrupted script had allocated.
        treeOf_ = {};
        engine_.reset();
        return {};
    }
    return QJsonDocument::fromJson(json.toUtf8()).array();
}

} // namespace parlor::app::maths
