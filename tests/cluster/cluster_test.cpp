#include "engine/cluster/host_names.h"
#include "engine/cluster/remote_stage.h"
#include "engine/cpu/cpu_device.h"
#include "engine/model/loading/build_model.h"
#include "engine/session/tuning.h"
#include "tests/cluster/workers.h"
#include "tests/engine/models/conversation.h"
#include "tests/engine/models/rig.h"

#include <QProcess>

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include <csignal>
#include <numeric>
#include <thread>

using namespace parlor;
using namespace parlor::test;

namespace {

using Hosts = std::vector<std::string>;

/// network_test.sh names the hosts of its network.
Hosts hostsFor(int ranks) {
    Hosts hosts =
        cluster::parseHosts(qEnvironmentVariable("PARLOR_TEST_HOSTS", "localhost\nlocalhost\nlocalhost").toStdString());
    hosts.resize(ranks);
    return hosts;
}

LoadOptions exactOn(Hosts hosts) {
    return {.compute = Compute::Blas, .threads = 1, .hosts = std::move(hosts)};
}

ModelFile tinyFile(const std::string& model) {
    return ModelFile(tinyModel(model), ModelFile::Use::Tokens);
}

const ReplyOptions greedy{.sampling = {.temperature = 0}, .maxTokens = 40, .ignoreEnd = true};

std::vector<Row> rowsOf(Engine& engine, const ReferenceRun& run) {
    Session session(engine, {.context = run.context, .batch = 7, .cache = CacheType::F32, .sinks = run.sinks});
    const std::vector<Row> all = logitsOf(session, run.tokens);
    std::vector<Row> rows(run.positions.size());
    std::ranges::transform(run.positions, rows.begin(), [&](std::size_t position) { return all.at(position); });
    return rows;
}

struct Outcome {
    std::vector<Token> replies;
    std::vector<int> reused;
    std::vector<Row> logits;
    int forgotten = 0;
    int rejectedGuesses = 0;
};

/// A chat that outgrows its context, is regenerated, and is then edited at its end and at its start.
Outcome holdChat(Engine& engine) {
    Outcome outcome;
    Session session(engine, {.context = 96, .batch = 16, .cache = CacheType::F32});
    std::vector<Message> messages;
    const auto reply = [&] {
        session.startChat(messages, greedy, {.now = {}});
        const FinishedReply finished = finishReply(session);
        const ReplyProgress& progress = session.progress();
        outcome.replies.insert(outcome.replies.end(), finished.tokens.begin(), finished.tokens.end());
        outcome.reused.push_back(progress.reusedTokens);
        outcome.forgotten += progress.forgottenTokens;
        outcome.rejectedGuesses += progress.draftedTokens - progress.acceptedTokens;
        std::ranges::move(logitsOf(session, std::vector<Token>{11, 47, 29}), std::back_inserter(outcome.logits));
    };
    for (unsigned turn = 0; turn < 4; ++turn) {
        if (turn > 0)
            messages.push_back({"assistant", digits(9, turn)});
        messages.push_back({"user", digits(30, turn)});
        reply();
    }
    reply();
    for (Message* edited : {&messages.back(), &messages.front()}) {
        edited->content.replace(20, 10, digits(14, 99));
        reply();
    }
    return outcome;
}

/// Makes the rows of `gemma4` whole blocks of Q8_0, by repeating each tensor's numbers.
void widen(const ModelCopy& copy) {
    nlohmann::json entries;
    std::string data;
    for (const Checkpoint checkpoint = openCheckpoint(copy.path()); const auto& [name, tensor] : checkpoint.tensors) {
        std::vector<std::size_t> shape = tensor.shape;
        std::ranges::replace(shape, std::size_t{28}, std::size_t{32});
        const std::size_t start = data.size();
        data.resize(start + std::reduce(shape.begin(), shape.end(), std::size_t{2}, std::multiplies()));
        for (std::size_t i = 0; start + i < data.size(); ++i)
            data[start + i] = static_cast<char>(tensor.bytes[i % tensor.bytes.size()]);
        entries[name] = {{"dtype", "BF16"}, {"shape", shape}, {"data_offsets", {start, data.size()}}};
    }
    const std::string header = entries.dump();
    const std::uint64_t size = header.size();
    writeFile(copy.path() / "model.safetensors",
              std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data);
    copy.patchConfig(R"({"hidden_size": 32})");
}

/// Against one machine that quantises too.
double errorWhenQuantised(const ModelCopy& copy, Hosts hosts) {
    const ModelFile file(copy.path(), ModelFile::Use::Tokens);
    LoadOptions options{.threads = 1, .quantize = Quantization::Q8_0};
    Engine alone(file, options);
    options.hosts = std::move(hosts);
    Engine spread(file, options);
    Session expected(alone);
    Session actual(spread);
    const std::vector<Token> tokens{11, 47, 29, 5, 58, 33, 20, 41};
    return largestError(logitsOf(actual, tokens), logitsOf(expected, tokens));
}

void killAndExpectNoneLeft(QProcess& cli) {
    const QList<qint64> started = descendants(cli.processId());
    cli.kill();
    cli.waitForFinished();
    for (const qint64 process : started) {
        QTRY_VERIFY_WITH_TIMEOUT(processStatus(process).front().isEmpty() || processStatus(process).front() == "Z",
                                 60'000);
        waitpid(static_cast<pid_t>(process), nullptr, 0);
    }
}

} // namespace

class ClusterTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        putWorkerOnPath();
        spdlog::set_level(spdlog::level::warn);
    }

    void cleanup() { QCOMPARE(descendants(), QList<qint64>()); }

    void readsAListOfHosts() {
        QCOMPARE(cluster::parseHosts("localhost\r\n\n  # spare\n\tattic.lan # 64 GB\r192.0.2.7"),
                 (Hosts{"localhost", "attic.lan", "192.0.2.7"}));
        VERIFY_CONTAINS(errorFrom([] { cluster::parseHosts("# none\n"); }), "names no host");
        VERIFY_CONTAINS(errorFrom([] { cluster::checkHosts(Hosts(65, "a")); }), "65 hosts");
    }

    void refusesWhatIsNoName() {
        for (const std::string& name : Hosts{"-v",
                                             "--help",
                                             "a b",
                                             "a;b",
                                             "$(a)",
                                             "`a`",
                                             "a|b",
                                             "a'b",
                                             "a,b",
                                             "a:2",
                                             "me@a",
                                             "a slots=2",
                                             "é",
                                             {"a\0b", 3},
                                             std::string(254, 'a')})
            VERIFY_CONTAINS(errorFrom([&] { cluster::parseHosts("localhost\n" + name); }), "is not a host's name");
        VERIFY_CONTAINS(errorFrom([] { Engine(tinyFile("qwen3"), exactOn({"-V"})); }), "\"-V\" is not a host's name");
    }

    void saysWhatToInstall() {
        const QTemporaryDir folder;
        QVERIFY(QFile::copy(PARLOR_CLI, folder.filePath("parlor-cli")));
        writeFile(folder.filePath("hosts").toStdString(), "localhost\n");
        const auto complaint = [&] {
            QProcess cli;
            cli.setEnvironment({"PATH=" + folder.path()});
            cli.start(folder.filePath("parlor-cli"),
                      {"bench", tinyModel("qwen3").c_str(), "--hosts", folder.filePath("hosts")});
            cli.waitForFinished();
            return std::to_string(cli.exitCode()) + ' ' + cli.readAllStandardError().toStdString();
        };
        VERIFY_CONTAINS(complaint(),
                        "1 parlor-cli: To spread a model over hosts, this computer needs parlor-worker. Install");
        QVERIFY(QFile::link(PARLOR_CLI, folder.filePath("parlor-worker")));
        VERIFY_CONTAINS(complaint(), "Install openmpi-bin");
    }

    void givesTheLogitsOfOneMachine_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<int>("ranks");
        for (const int ranks : {2, 3})
            for (const char* model : {"qwen3", "deepseek_v3", "qwen35"})
                QTest::addRow("%s on %d", model, ranks) << std::string(model) << ranks;
        for (const char* model : {"gemma3_text", "lfm2", "phi3_chat"})
            QTest::addRow("%s", model) << std::string(model) << 3;
    }

    void givesTheLogitsOfOneMachine() {
        SKIP_WITHOUT_NAMESPACES();
        QFETCH(std::string, model);
        QFETCH(int, ranks);
        const ModelCopy copy(model);
        copy.addTokenizer();
        const ModelFile file(copy.path());
        // With a draft model there are guesses to reject, which recurrent layers must replay.
        const ModelCopy small("qwen3");
        small.addTokenizer();
        const ModelFile draft(small.path());
        const auto load = [&](Hosts hosts) {
            LoadOptions options = exactOn(std::move(hosts));
            options.draft = &draft;
            return std::make_unique<Engine>(file, options);
        };

        const auto spread = load(hostsFor(ranks));
        int layers = 0;
        for (const HostShare& share : spread->hosts()) {
            QCOMPARE(share.firstLayer, layers);
            QCOMPARE_LT(share.layers, file.info().layers);
            layers += share.layers;
        }
        QCOMPARE(layers, file.info().layers);

        for (const ReferenceRun& run : referenceRuns(model))
            VERIFY_CLOSE(rowsOf(*spread, run), run.logits);

        const Outcome expected = holdChat(*load({}));
        QVERIFY(expected.forgotten > 0 && expected.rejectedGuesses > 0 && expected.reused.at(5) > 96);
        const Outcome actual = holdChat(*spread);
        QCOMPARE(actual.replies, expected.replies);
        QCOMPARE(actual.reused, expected.reused);
        QCOMPARE(largestError(actual.logits, expected.logits), 0.0);
    }

    void spreadsSharedCachesAndFewLayers() {
        SKIP_WITHOUT_NAMESPACES();
        for (const char* model : {"gemma4", "qwen3_moe"}) {
            Engine engine(tinyFile(model), exactOn(hostsFor(3)));
            const ReferenceRun run = referenceRun(model);
            VERIFY_CLOSE(rowsOf(engine, run), run.logits);
            QCOMPARE(engine.info().notices.size(), engine.info().layers < 3 ? 1 : 0);
        }
    }

    void reportsAModelThatChanges() {
        SKIP_WITHOUT_NAMESPACES();
        const ModelCopy copy("qwen3");
        Engine engine(ModelFile(copy.path(), ModelFile::Use::Tokens), exactOn(hostsFor(2)));
        Session session(engine);
        std::filesystem::resize_file(copy.path() / "model.safetensors", 100);
        VERIFY_CONTAINS(errorFrom([&] { logitsOf(session, std::vector<Token>{1}); }),
                        "The host localhost failed. " + (copy.path() / "model.safetensors").string());
    }

    void goesOnAfterStopBesideAnotherSession() {
        SKIP_WITHOUT_NAMESPACES();
        const ModelFile file = tinyFile("qwen35");
        const std::vector<Token> prompt = referenceRun("qwen35").tokens;
        const SessionOptions options{.context = 256, .cache = CacheType::F32};
        Engine alone(file, exactOn({}));
        Session expected(alone, options);
        expected.startCompletion(prompt, greedy);
        const std::vector<Token> reply = finishReply(expected).tokens;

        Engine engine(file, exactOn(hostsFor(2)));
        Session session(engine, options);
        Session other(engine, options);
        other.startCompletion(std::span(prompt).subspan(1), greedy);
        other.step();

        // With the last rank held up, the prompt's first batches go out unanswered, and its last is waited for.
        const auto last = static_cast<pid_t>(processOfRank(1));
        kill(last, SIGSTOP);
        std::stop_source stop;
        std::jthread user([&] {
            QTest::qSleep(500);
            stop.request_stop();
        });
        session.startCompletion(prompt, greedy);
        const FinishedReply stopped = finishReply(session, stop.get_token());
        kill(last, SIGCONT);
        QCOMPARE(stopped.stop, StopReason::Stopped);
        QCOMPARE_GT(session.progress().readTokens, 64);

        finishReply(other);
        session.startCompletion(prompt, greedy);
        QCOMPARE_GT(session.progress().reusedTokens, 64);
        QCOMPARE(finishReply(session).tokens, reply);
        const std::vector<Token> probe{11, 47, 29};
        VERIFY_CLOSE(logitsOf(session, probe), logitsOf(expected, probe));
    }

    void runsOnOtherHostsAlone() {
        SKIP_WITHOUT_NAMESPACES();
        // Its rows are whole blocks, so one machine reads its embeddings from the quantised output matrix.
        const ModelCopy copy("llama");
        copy.patchConfig(R"({"tie_word_embeddings": true})");
        QCOMPARE(errorWhenQuantised(copy, {hostsFor(3).back()}), 0.0);
    }

    void quantisesTheEmbeddingsThatLaterRanksRead() {
        SKIP_WITHOUT_NAMESPACES();
        const ModelCopy copy("gemma4");
        widen(copy);
        QCOMPARE(errorWhenQuantised(copy, hostsFor(2)), 0.0);
    }

    void runsSeveralSequencesInOneBatch() {
        SKIP_WITHOUT_NAMESPACES();
        CpuDevice device(blasKernels(), 1);
        Rig alone(tinyModel("qwen35"), device);
        cluster::Weights sizes{.layers = bytesOfLayers(alone.checkpoint, alone.spec)};
        for (std::size_t layer = 0; layer < sizes.layers.size(); ++layer)
            sizes.cacheOwners.push_back(layer);
        const cluster::Load load{alone.checkpoint.path, static_cast<int>(Compute::Blas), false, 1};
        cluster::Cluster hosts(hostsFor(2), sizes, load, nullptr, {});
        Pipeline spread(alone.spec);
        spread.append(std::make_unique<cluster::RemoteStage>(hosts));

        const std::vector<Token> tokens = referenceRun("qwen35").tokens;
        const CacheOptions options{.capacity = 64, .batch = 32, .type = WeightType::F32};
        std::array caches{spread.makeCache(options), spread.makeCache(options)};
        std::vector<float> first(2 * alone.spec.vocabulary);
        std::vector<float> second(alone.spec.vocabulary);
        const std::array segments{Segment{caches.data(), std::span(tokens).first(9), first},
                                  Segment{&caches[1], std::span(tokens).last(20), second, true}};
        QVERIFY(spread.run(segments, 1));
        VERIFY_CLOSE(alone.rowsIn(first),
                     alone.logitsOf({"", 64, 0, {tokens.begin(), tokens.begin() + 9}, {7, 8}, {}}));
        VERIFY_CLOSE(alone.rowsIn(second), alone.logitsOf({"", 64, 0, {tokens.end() - 20, tokens.end()}, {19}, {}}));

        // Each sequence's commit travels with the next batch, and the second keeps only part of its draft.
        caches[0].commit(9);
        caches[1].commit(12);
        const std::array next{Segment{&caches[1], std::span(tokens).last(8).first(5), second},
                              Segment{caches.data(), std::span(tokens).subspan(9, 3), first}};
        QVERIFY(spread.run(next, 1));
        VERIFY_CLOSE(alone.rowsIn(first),
                     alone.logitsOf({"", 64, 0, {tokens.begin(), tokens.begin() + 12}, {10, 11}, {}}));
        VERIFY_CLOSE(alone.rowsIn(second),
                     alone.logitsOf({"", 64, 0, {tokens.end() - 20, tokens.end() - 3}, {16}, {}}));
    }

    void refusesWhatNeedsTheCacheHere() {
        SKIP_WITHOUT_NAMESPACES();
        Engine engine(tinyFile("qwen3"), exactOn(hostsFor(2)));
        Session session(engine);
        const QTemporaryDir folder;
        const std::filesystem::path file = folder.filePath("cache").toStdString();
        VERIFY_CONTAINS(errorFrom([&] { session.save(file); }), "spread over hosts");
        QVERIFY(!exists(file));
        VERIFY_CONTAINS(errorFrom([&] { session.restore(file); }), "spread over hosts");
        VERIFY_CONTAINS(errorFrom([&] { Stopwatch(engine).time(Trial()); }), "spread over hosts");
        VERIFY_CONTAINS(errorFrom([&] { Stopwatch(engine).profile({}); }), "spread over hosts");
    }

    void cancelsALoad() {
        SKIP_WITHOUT_NAMESPACES();
        std::stop_source stop;
        LoadOptions options = exactOn(hostsFor(2));
        options.stop = stop.get_token();
        options.onProgress = [&](double /*fraction*/) { stop.request_stop(); };
        QVERIFY_THROWS_EXCEPTION(Cancelled, Engine(tinyFile("qwen3"), options));
    }

    void reportsALostRank_data() {
        QTest::addColumn<int>("rank");
        QTest::addColumn<int>("signal");
        for (int rank = 0; rank < 3; ++rank)
            QTest::addRow("rank %d killed", rank) << rank << SIGKILL;
        QTest::addRow("rank 0 hung") << 0 << SIGSTOP;
        QTest::addRow("rank 1 hung") << 1 << SIGSTOP;
    }

    void reportsALostRank() {
        SKIP_WITHOUT_NAMESPACES();
        QFETCH(int, rank);
        QFETCH(int, signal);
        const Hosts hosts = hostsFor(3);
        Engine engine(tinyFile("qwen3"), exactOn(hosts));
        Session session(engine);
        session.startCompletion(referenceRun("qwen3").tokens, {.ignoreEnd = true, .speculate = false});
        while (!session.step().token) {
        }
        kill(static_cast<pid_t>(processOfRank(rank)), signal);
        VERIFY_CONTAINS(errorFrom([&] { finishReply(session); }),
                        "The host " + hosts[rank] + (signal == SIGKILL ? " was lost" : " does not answer"));
        QVERIFY_THROWS_EXCEPTION(HostLost, engine.hosts());
        QVERIFY_THROWS_EXCEPTION(HostLost, session.evaluate(std::vector<Token>{1}, Session::Logits::None));
    }

    void outlivesTheThreadThatLoadedIt() {
        SKIP_WITHOUT_NAMESPACES();
        std::unique_ptr<Engine> engine;
        std::jthread([&] { engine = std::make_unique<Engine>(tinyFile("qwen3"), exactOn(hostsFor(2))); }).join();
        QTest::qSleep(300); // For a signal to reach mpirun, if one was sent.
        Session session(*engine);
        QCOMPARE(logitsOf(session, std::vector<Token>{1, 2, 3}).size(), 3);
    }

    void aStartThatHangsEndsWithParlor() {
        SKIP_WITHOUT_NAMESPACES();
        const QTemporaryDir folder;
        QFile mpirun(folder.filePath("mpirun"));
        QVERIFY(mpirun.open(QIODevice::WriteOnly, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner));
        mpirun.write("#!/bin/sh\nexec sleep 100\n");
        mpirun.close();
        QProcess cli;
        cli.start("env", {"PATH=" + folder.path() + ':' + qEnvironmentVariable("PATH"), PARLOR_CLI, "generate",
                          tinyModel("llama").c_str(), "--prompt", "a", "--hosts", "-"});
        cli.write("localhost\n");
        cli.closeWriteChannel();
        QTRY_VERIFY_WITH_TIMEOUT(descendantNamed(cli.processId(), "sleep") != 0, 60'000);
        killAndExpectNoneLeft(cli);
    }

    void endsWithParlor() {
        SKIP_WITHOUT_NAMESPACES();
        QProcess cli;
        cli.start(PARLOR_CLI, {"generate", tinyModel("llama").c_str(), "--prompt", "a", "--ignore-eos", "--max-tokens",
                               "1000000", "--hosts", "-"});
        cli.write("localhost\nlocalhost\n");
        cli.closeWriteChannel();
        QVERIFY(cli.waitForReadyRead(60'000));
        QVERIFY(descendantNamed(cli.processId(), "parlor-worker") != 0);
        killAndExpectNoneLeft(cli);
    }
};

int main(int argc, char** argv) {
    // As the workers do, or OpenBLAS might round with other kernels here.
    prepareProcess(argv);
    const QCoreApplication application(argc, argv);
    ClusterTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "cluster_test.moc"
