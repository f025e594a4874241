#include "app/documents/sheets/number_format.h"
#include "tests/app/document_fixture.h"
#include "tests/fuzz/target.h"

#include <QRegularExpression>

namespace parlor::fuzz {
namespace {

void readDocument(const QString& name, QByteArray bytes) {
    QBuffer buffer(&bytes);
    buffer.open(QIODevice::ReadOnly);
    const app::Attachment attachment = app::readAttachment(name, buffer);
    require(attachment.pageCount == 0 || attachment.text.count(app::Attachment::pageBreak) + 1 == attachment.pageCount,
            "only pages are parted by page breaks");
    attachment.leftOut();
    attachment.sections();
}

/// The sections are an archive's parts, each after its name. Changes to the packed bytes would seldom pass the
/// checksum.
void runArchive(std::string_view input) {
    QMap<QByteArray, QByteArray> byName;
    while (!input.empty()) {
        const QByteArray name = QByteArrayView(takeSection(input)).toByteArray().toPercentEncoding("/ ");
        byName[name.left(200)] = QByteArrayView(takeSection(input)).toByteArray();
    }
    test::Parts parts;
    for (const auto& [name, bytes] : byName.asKeyValueRange())
        if (!name.isEmpty())
            parts.append({name, bytes});
    if (!parts.isEmpty())
        readDocument("a", test::zipped(parts));
}

/// A sample's parts, but for those that no reader opens.
std::string unpacked(const std::string& name) {
    static const QRegularExpression unread(R"(theme|docProps|[sS]ettings|^meta|Content_Types|Props|\.(png|svm|xlsx)$)");
    zip_t* archive = zip_open(test::referenceData("attachments/" + name).c_str(), ZIP_RDONLY, nullptr);
    std::string input;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
        zip_stat_t entry;
        zip_stat_index(archive, index, 0, &entry);
        std::string bytes(entry.size, '\0');
        zip_file_t* file = zip_fopen_index(archive, index, 0);
        zip_fread(file, bytes.data(), bytes.size());
        zip_fclose(file);
        if (!QString(entry.name).contains(unread) && bytes.find(separator) == std::string::npos)
            input += joinSections({entry.name, bytes});
    }
    zip_discard(archive);
    return input;
}

/// A format code, and then values.
void runNumbers(std::string_view input) {
    const auto next = [&] { return QString::fromUtf8(QByteArrayView(takeSection(input))); };
    app::NumberFormats formats;
    const app::NumberFormat& format = formats.withCode(next());
    while (!input.empty()) {
        const QString value = next();
        require(format.shown(value.toDouble()).size() < 10'000, "a number's text is short");
        require(format.shown(value).contains(value), "a text is kept");
    }
}

Inputs numberSeeds() {
    Inputs seeds;
    for (const char* code : {R"(#,##0.00_);[Red](0.0%);"nil";@)", "[>9]##0.0E+0;# ?/16",
                             "[$-407]dddd d mmm yy h:mm AM/PM", "[h]:mm:ss.00", "?/?"})
        seeds.push_back(joinSections({code, "0", "-7.5", "45356.59", "1e300", "1e-300"}));
    return seeds;
}

void runHtml(std::string_view input) {
    readDocument("a.html", QByteArrayView(input).toByteArray());
}

Inputs htmlSeeds() {
    return {test::sample("pages/tides.en-US.html").toStdString(), test::sample("pages/tides.email.mhtml").toStdString(),
            test::sample("pages/tides.shift_jis.html").toStdString(),
            R"(<style>.a,p#b{display:none}@media print{.a{display:flex}}</style><blockquote><ul><li><pre>a
b</pre><img alt=c><input type=checkbox checked><select><option>d</select></ul></blockquote><p class=a><ruby>e<rt>f</ruby>
<math><mmultiscripts><mi>x</mi><mn>1</mn></mmultiscripts></math><svg><text>g</text></svg>)"};
}

} // namespace

const Target xlsx{
    "xlsx", runArchive,
    [] { return Inputs{unpacked("sheets/marks.openpyxl.xlsx"), unpacked("sheets/features.xlsxwriter.xlsx")}; }};
const Target ods{"ods", runArchive,
                 [] { return Inputs{unpacked("sheets/marks.odfpy.ods"), unpacked("sheets/features.en-US.ods")}; }};
const Target numbers{"numbers", runNumbers, numberSeeds};
const Target pptx{"pptx", runArchive, [] { return Inputs{unpacked("slides/lecture.python-pptx.pptx")}; }};
const Target odp{"odp", runArchive, [] { return Inputs{unpacked("slides/lecture.en-US.odp")}; }};
const Target epub{"epub", runArchive,
                  [] { return Inputs{unpacked("pages/tides.ebooklib.epub"), unpacked("pages/tides.en-US.epub")}; }};
const Target html{"html", runHtml, htmlSeeds};

} // namespace parlor::fuzz
