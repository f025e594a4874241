#include "tests/engine/models/reference_run.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <nlohmann/json.hpp>

using namespace parlor;
using namespace parlor::test;

namespace {

/// transformers' greedy reply, with a sample of the logits at each step. The best comes first.
struct Case {
    std::vector<Message> messages;
    std::vector<Token> prompt;
    std::vector<Token> reply;
    std::vector<std::vector<std::pair<Token, float>>> logits;
};

std::map<std::string, Case> readCases() {
    const auto file = nlohmann::json::parse(readFile(referenceData("real_model.json")));
    std::map<std::string, Case> cases;
    for (const auto& [name, fields] : file.items()) {
        Case& entry = cases[name] = {{}, fields["prompt"], fields["reply"], fields["logits"]};
        for (const auto& message : fields["messages"])
            entry.messages.push_back({message["role"], message["content"]});
    }
    return cases;
}

struct Agreement {
    std::vector<double> errors;
    int bestTokens = 0;
};

/// Reads the reference's reply in the model's place.
Agreement agreementWith(const Case& expected, Session& session) {
    session.clear();
    std::vector<Token> tokens = expected.prompt;
    tokens.insert(tokens.end(), expected.reply.begin(), expected.reply.end() - 1);
    const auto beforeReply = std::span(tokens).first(expected.prompt.size() - 1);
    session.evaluate(beforeReply, Session::Logits::None);
    const std::vector<Row> rows = logitsOf(session, std::span(tokens).subspan(beforeReply.size()));

    Agreement agreement;
    std::vector<Row> ours(rows.size());
    std::vector<Row> theirs(rows.size());
    for (std::size_t step = 0; step < rows.size(); ++step) {
        agreement.bestTokens += std::ranges::max_element(rows[step]) - rows[step].begin() == expected.reply[step];
        for (const auto& [token, logit] : expected.logits[step]) {
            ours[step].push_back(rows[step][token]);
            theirs[step].push_back(logit);
        }
    }
    agreement.errors = rowErrors(ours, theirs);
    return agreement;
}

} // namespace

class RealModelTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_MODEL(); }

    void exactModeMatchesTransformers() {
        Engine engine(ModelFile(realModel()), {.compute = Compute::Blas});
        Session session(engine, {.context = 256, .cache = CacheType::F32});
        const auto cases = readCases();
        QCOMPARE(cases.size(), 5U);
        for (const auto& [name, expected] : cases) {
            session.startChat(expected.messages, {.sampling = {.temperature = 0}, .maxTokens = 64, .ignoreEnd = true});
            QCOMPARE(session.progress().prompt, expected.prompt);
            std::vector<Token> reply;
            for (Step step; !step.stop;)
                if (step = session.step(); step.token)
                    reply.push_back(*step.token);
            QCOMPARE(reply, expected.reply);

            const double error = agreementWith(expected, session).errors.back();
            qInfo("%s: %.1e", name.c_str(), error);
            QCOMPARE_LT(error, 1e-4);
        }
    }

    void defaultPathStaysClose_data() {
        QTest::addColumn<Quantization>("quantize");
        QTest::addColumn<double>("tolerance");
        QTest::newRow("as published") << Quantization::None << 0.01;
        QTest::newRow("quantised while loading") << Quantization::Q8_0 << 0.03;
    }

    void defaultPathStaysClose() {
        QFETCH(Quantization, quantize);
        QFETCH(double, tolerance);
        Engine engine(ModelFile(realModel()), {.quantize = quantize});
        Session session(engine, {.context = 256});
        for (const auto& [name, expected] : readCases()) {
            const auto [errors, bestTokens] = agreementWith(expected, session);
            const double median = errors[errors.size() / 2];
            qInfo("%s: median %.1e, worst %.1e, %d of 64 best tokens", name.c_str(), median, errors.back(), bestTokens);
            QCOMPARE_LT(median, tolerance);
            QCOMPARE_LT(errors.back(), 5 * tolerance);
            QCOMPARE_GE(bestTokens, 58);
        }
    }
};

QTEST_APPLESS_MAIN(RealModelTest)
#include "real_model_test.moc"
