#include "app/content/maths/typesetter.h"

#include "app/content/maths/katex.h"
#include "app/content/maths/layout.h"
#include "app/content/script_thread.h"

#include <QCache>
#include <QPromise>

namespace parlor::app::maths {
namespace {

/// Recent formulas are kept, so that a message has its height at once when it is scrolled back into view. The
/// cache's size is in characters of LaTeX.
QCache<Typesetter::Key, TypesetPointer>& recent() {
    static QCache<Typesetter::Key, TypesetPointer> cache(100'000);
    return cache;
}

/// Lives on the typesetter's thread.
class Worker : public QObject {
public:
    void run(const Typesetter::Results& wanted, QPromise<Typesetter::Batch>& promise) {
        if (!font_ && !Font::path().isEmpty())
            font_ = std::make_unique<Font>();
        Typesetter::Batch batch{.results = {}, .gaveUp = !font_};
        if (!font_)
            qInfo("Formulas are shown as their source, since Latin Modern Math is not installed");
        for (auto key = wanted.keyBegin(); key != wanted.keyEnd() && !batch.gaveUp && !promise.isCanceled(); ++key) {
            batch.results[*key] = Layout::typeset(*font_, katex_.parse(key->first), key->second);
            batch.gaveUp = katex_.gaveUp();
        }
        promise.addResult(batch);
        promise.finish();
    }

private:
    Katex katex_;
    std::unique_ptr<Font> font_;
};

} // namespace

Typesetter::Typesetter() {
    connect(&watcher_, &QFutureWatcherBase::finished, this, &Typesetter::receive);
}

Typesetter::~Typesetter() {
    watcher_.cancel();
}

bool Typesetter::resolve(Block& block) {
    bool whole = resolve(block.runs);
    for (Runs& cell : block.cells)
        whole = resolve(cell) && whole;
    return whole;
}

bool Typesetter::resolve(Runs& runs) {
    bool whole = true;
    for (qsizetype i = 0; i < runs.size(); ++i) {
        if (runs.at(i).latex.isEmpty())
            continue;
        const Key key(runs.at(i).latex, runs.at(i).style & Run::Displayed);
        if (!known_.contains(key) && recent().contains(key))
            known_[key] = *recent()[key];
        if (known_.contains(key)) {
            runs[i].typeset = known_[key];
        } else if (!gaveUp_) {
            wanted_[key] = nullptr;
            whole = false;
        }
    }
    return whole;
}

void Typesetter::request() {
    // Those that are still wanted after the batch under way are named again.
    const Results wanted = std::exchange(wanted_, {});
    if (wanted.isEmpty() || std::exchange(busy_, true))
        return;
    static auto* const worker = static_cast<Worker*>(startScriptThread("typesetter", new Worker));
    const auto promise = std::make_shared<QPromise<Batch>>();
    promise->start();
    watcher_.setFuture(promise->future());
    QMetaObject::invokeMethod(worker, [promise, wanted] { worker->run(wanted, *promise); });
}

void Typesetter::receive() {
    if (watcher_.isCanceled())
        return;
    const Batch batch = watcher_.result();
    busy_ = false;
    gaveUp_ = batch.gaveUp;
    known_.insert(batch.results);
    for (const auto& [key, typeset] : batch.results.asKeyValueRange()) {
        if (typeset)
            recent().insert(key, new TypesetPointer(typeset), key.first.size());
    }
    emit finished();
}

} // namespace parlor::app::maths
