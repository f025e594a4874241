#include "engine/text/jinja/json.h"
#include "engine/text/jinja/template.h"
#include "tests/engine/text/chat_support.h"
#include "tests/support/test_data.h"

#include <nlohmann/json.hpp>

#include <QCryptographicHash>
#include <QScopeGuard>
#include <QTest>

using namespace parlor;
using namespace parlor::jinja;
using namespace parlor::test;
using Json = nlohmann::ordered_json;

namespace {

Variables toVariables(const Json& object) {
    Variables variables;
    for (const auto& item : object.items())
        variables[item.key()] = fromJson(item.value(), fromOutside);
    return variables;
}

Text render(const QString& source, const Variables& variables = {}) {
    return Template(source.toStdString()).render(variables, referenceTime());
}

/// The start of the text's SHA-256, or null if making it fails.
Json digest(const std::function<std::string()>& makeText) {
    std::string text;
    if (!errorFrom([&] { text = makeText(); }).empty())
        return nullptr;
    return QCryptographicHash::hash(QByteArrayView(text), QCryptographicHash::Sha256).toHex().left(16).toStdString();
}

/// Writes numbers as French does.
struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return ' '; }
    std::string do_grouping() const override { return "\3"; }
};

} // namespace

class JinjaTest : public QObject {
    Q_OBJECT

    const Json snippets_ = templateCases("snippets");
    const Json published_ = templateCases("published");

private slots:
    void rendersAsTransformers_data() {
        QTest::addColumn<int>("index");
        for (int index = 0; index < std::ssize(snippets_["cases"]); ++index)
            QTest::addRow("%d %.60s", index, snippets_["cases"][index]["template"].dump(-1, ' ', true).c_str())
                << index;
    }

    void rendersAsTransformers() {
        QFETCH(int, index);
        const Json& expected = snippets_["cases"][index];
        std::string text;
        const std::string error = errorFrom([&] {
            text = render(QString::fromStdString(expected["template"]), toVariables(snippets_["variables"])).view();
        });
        QVERIFY2(error.empty() != expected["text"].is_null(), (error + text).c_str());
        if (error.empty())
            QCOMPARE(QByteArray::fromStdString(text), QByteArray::fromStdString(expected["text"]));
    }

    void rendersPublishedTemplates_data() {
        QTest::addColumn<QString>("file");
        for (const auto& item : published_["digests"].items())
            QTest::newRow(item.key().c_str()) << QString::fromStdString(item.key());
    }

    void rendersPublishedTemplates() {
        QFETCH(QString, file);
        SKIP_WITHOUT_PUBLIC_DATA("chat-templates");
        const std::string source = readFile(publicData("chat-templates") / file.toStdString());
        const Json& expected = published_["digests"][file.toStdString()];

        for (const auto& chat : published_["chats"].items()) {
            std::vector<Message> messages;
            for (const Json& message : chat.value()["messages"])
                messages.push_back({message["role"], message["content"], message.value("thinking", "")});
            const TemplateOptions options{.variables = chat.value().value("variables", Json::object()).dump()};
            const auto text = [&] {
                return ChatFormat(source, "<s>", "</s>").render(messages, referenceTime(), options);
            };
            QVERIFY2(digest(text) == expected[chat.key()], (chat.key() + ": " + errorFrom(text)).c_str());
        }
        for (const auto& chat : published_["toolChats"].items()) {
            Json variables = chat.value();
            variables.update(
                {{"bos_token", "<s>"}, {"eos_token", "</s>"}, {"documents", nullptr}, {"add_generation_prompt", true}});
            const auto text = [&] { return std::string(render(source.c_str(), toVariables(variables)).view()); };
            QVERIFY2(digest(text) == expected[chat.key()], (chat.key() + ": " + errorFrom(text)).c_str());
        }
    }

    void keepsOrigins_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("expected");
        const std::pair<const char*, const char*> rows[] = {
            {"<{{ m }}>", "<« é,b »>"},
            {"{{ '<' + m + '>' ~ m }}", "<« é,b »>« é,b »"},
            {"{{ ('<' + m + '>')[:3] }}{{ ('<' + m + '>')[-3:] }}", "<« éb »>"},
            {"{{ ('<' + m)[2] }}{{ ('<' + m)[::-2] }}", "«é , »"},
            {"{{ (' <' + m) | trim }}", "<« é,b»"},
            {"{{ (m + ',x').split(',') | join('|') }}", "« é»|«b »|x"},
            {"{{ '|'.join((m + 'x').partition(',')) }}", "« é»|«,»|«b »x"},
            {"{{ m.replace(',', ';') }}{{ 'x.y'.replace('.', m) }}", "« é»;«b »x« é,b »y"},
            {"{{ ('x' + m) | upper }}{{ ('x' + m).title() }}", "X« É,B »X« É,B »"},
            {"{{ {m: ['x' + m]} | tojson(true) }}", R"({"« \u00e9,b »": ["x« \u00e9,b »"]})"},
            {"{{ [m] }}{{ [m] | string | length }}", "['« é,b »']9"},
            {"{{ '<{}>'.format(m) }}{{ '<%s>' % m }}{{ (m + '{}').format('x') }}", "<« é,b »><« é,b »>« é,b »x"},
            {"{% macro f(a) %}<{{ a }}{% endmacro %}{% set x %}{{ f(m) }}>{% endset %}{{ x }}", "<« é,b »>"},
            {"{% for c in 'x' + m | trim %}{{ c }}.{% endfor %}", "x.«é».«,».«b»."},
            {"{{ ('x\\n' + m) | indent(1) }}{{ ('<' + m) | e }}{{ m * 2 }}", "x\n « é,b »&lt;« é,b  é,b  é,b »"},
            {"{% set ns = namespace(a=m) %}{{ [ns.a] | map('trim') | sort | first }}", "«é,b»"},
            {"{{ strftime_now(m + '%Y') }}", "« é,b »2025"},
        };
        for (const auto& [source, expected] : rows)
            QTest::newRow(source) << source << expected;
    }

    void keepsOrigins() {
        QFETCH(QString, source);
        std::string shown;
        render(source, {{"m", Text(" é,b ", 0)}}).forEachRun([&](std::string_view bytes, Origin origin) {
            shown.append(origin == 0 ? "«" : "").append(bytes).append(origin == 0 ? "»" : "");
        });
        QTEST(QString::fromStdString(shown), "expected");
    }

    void explainsFailures_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("reason");
        const auto growing = [](const QString& start, const QString& next) {
            return "{% set ns = namespace(x=" + start + ") %}{% for i in range(100000) %}{% set ns.x = " + next +
                   " %}{% endfor %}";
        };
        const QString bigTree = QString("{% set x = [x, x] %}").repeated(80);
        QTest::newRow("open comment") << "{#" << "syntax error on line 1: a comment is never closed";
        QTest::newRow("open block") << "a\n{% if x %}\nb" << "line 3: 'endif' is missing";
        QTest::newRow("undefined") << "\n\n{{ 'a' + nam }}"
                                   << "line 3: a string cannot be combined with the undefined 'nam'";
        QTest::newRow("raised") << "{{ raise_exception('No system role') }}" << "No system role";
        QTest::newRow("tag") << "{% include 'x' %}" << "'include' on line 1, which is not supported";
        QTest::newRow("recursive") << "{% for a in b recursive %}{% endfor %}" << "'recursive'";
        QTest::newRow("filter") << "{{ 'a' | wordwrap }}" << "filter 'wordwrap' is not supported";
        QTest::newRow("test") << "{{ 'a' is filter }}" << "test 'filter' is not supported";
        QTest::newRow("method") << "{{ 'a'.zfill(3) }}" << "'zfill' is not supported";
        QTest::newRow("conversion") << "{{ '%05x' % 1 }}" << "'%05x' is not supported";
        QTest::newRow("big integer") << "{{ 3 ** 70 }}" << "62 bits";
        QTest::newRow("loops") << "{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}"
                               << "runs too long";
        QTest::newRow("branching macro") << "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(60) }}"
                                         << "runs too long";
        QTest::newRow("comparing a tree") << bigTree + "{{ x == x }}" << "runs too long";
        QTest::newRow("printing a tree") << bigTree + "{{ x }}" << "was stopped";
        QTest::newRow("searching") << "{{ ('a' * 99999 + 'b') in 'a' * 999999 }}" << "runs too long";
        QTest::newRow("doubling text") << growing("'a'", "ns.x + ns.x") << "grows too large";
        QTest::newRow("doubling a list") << growing("[1]", "ns.x + ns.x") << "was stopped";
        QTest::newRow("repeating") << "{{ [1] * 10 ** 15 }}" << "grows too large";
        QTest::newRow("indenting") << "{{ [1] | tojson(indent=10 ** 12) }}" << "grows too large";
        QTest::newRow("recursion") << "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}" << "too deeply";
        QTest::newRow("nested lists") << growing("[]", "[ns.x]") << "too deeply";
        QTest::newRow("nested methods") << growing("[]", "[ns.x].count") << "too deeply";
        QTest::newRow("brackets") << "{{ " + QString("(").repeated(100000) + " }}" << "too deeply";
        QTest::newRow("negations") << "{{ " + QString("not ").repeated(100000) + " }}" << "too deeply";
        QTest::newRow("sum") << "{{ 1" + QString("+1").repeated(100000) + " }}" << "too deeply";
        QTest::newRow("blocks") << QString("{% if 1 %}").repeated(100000) << "too deeply";
        QTest::newRow("chained namespaces") << growing("0", "namespace(a=ns.x, b=ns)") + "{{ ns }}" << "a namespace";
    }

    void explainsFailures() {
        QFETCH(QString, source);
        QFETCH(QString, reason);
        VERIFY_CONTAINS(errorFrom([&] { render(source); }), reason.toStdString());
    }

    void countsOnlyLiveMemory() {
        const auto run = [](const std::string& kept) {
            const Template source("{% set ns = namespace(x=[]) %}{% for i in range(99) %}{% set ns.x = " + kept +
                                  " + [big ~ i] %}{% endfor %}");
            source.render({{"big", Text(std::string(100'000, 'a'))}}, {}, {.memory = 1'000'000});
        };
        QCOMPARE(errorFrom([&] { run("[]"); }), "");
        VERIFY_CONTAINS(errorFrom([&] { run("ns.x"); }), "grows too large");
    }

    void ignoresTheLocale() {
        const std::locale previous = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
        const auto restore = qScopeGuard([&] { std::locale::global(previous); });
        const Text text = render("{{ [1234.35, '0.35' | float, x] | tojson }} {{ '%.1f' % 1234 }}",
                                 {{"x", parseJson("0.5", fromOutside, "x")}});
        QCOMPARE(text.view(), "[1234.35, 0.35, 0.5] 1234.0");
    }
};

QTEST_GUILESS_MAIN(JinjaTest)
#include "jinja_test.moc"
