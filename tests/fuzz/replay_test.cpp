#include "tests/fuzz/target.h"
#include "tests/support/test_data.h"

#include <spdlog/spdlog.h>

#include <QTest>

using namespace parlor;
using namespace parlor::test;

Q_DECLARE_METATYPE(const fuzz::Target*)

class ReplayTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { spdlog::set_level(spdlog::level::off); }

    void seedsAreAccepted_data() {
        QTest::addColumn<const fuzz::Target*>("target");
        for (const fuzz::Target* target : targets_)
            QTest::newRow(std::string(target->name).c_str()) << target;
    }
    /// A seed that is refused would leave the fuzzer outside the code that uses what was parsed.
    void seedsAreAccepted() {
        QFETCH(const fuzz::Target*, target);
        const fuzz::Inputs seeds = target->seeds();
        QVERIFY(!seeds.empty());
        std::string refusals;
        for (const std::string& seed : seeds) {
            const std::string error = errorFrom([&] { target->run(seed); });
            // Among weights of zero, RoPE factors divide by zero. Such a model has still been run.
            if (!error.empty() && !(target == &fuzz::gguf && error.starts_with("The model's output is not a number")))
                refusals += error + " In: " + seed.substr(0, 100) + '\n';
        }
        QVERIFY2(refusals.empty(), refusals.c_str());
    }

    void findingsStayMended_data() {
        QTest::addColumn<const fuzz::Target*>("target");
        QTest::addColumn<QString>("file");
        for (const auto& entry : std::filesystem::directory_iterator(PARLOR_FUZZ_FINDINGS)) {
            const std::string name = entry.path().filename();
            const auto* found = std::ranges::find(targets_, name.substr(0, name.find('-')), &fuzz::Target::name);
            QVERIFY2(found != std::end(targets_), (name + " does not start with a target's name").c_str());
            QTest::newRow(name.c_str()) << *found << QString::fromStdString(entry.path());
        }
    }
    void findingsStayMended() {
        QFETCH(const fuzz::Target*, target);
        QFETCH(QString, file);
        QVERIFY_THROWS_NO_EXCEPTION(errorFrom([&] { target->run(readFile(file.toStdString())); }));
    }

private:
    const fuzz::Target* targets_[22] = {
        &fuzz::gguf,     &fuzz::safetensors, &fuzz::config,  &fuzz::tokenizer, &fuzz::jinja,   &fuzz::reply,
        &fuzz::schema,   &fuzz::cache,       &fuzz::chat,    &fuzz::xlsx,      &fuzz::ods,     &fuzz::numbers,
        &fuzz::pptx,     &fuzz::odp,         &fuzz::epub,    &fuzz::html,      &fuzz::chatgpt, &fuzz::claude,
        &fuzz::lmstudio, &fuzz::jan,         &fuzz::archive, &fuzz::zip};
};

QTEST_GUILESS_MAIN(ReplayTest)
#include "replay_test.moc"
