#include "app/documents/pdf/file.h"

#include "app/documents/refusal.h"

#include <qpdf/BufferInputSource.hh>
#include <qpdf/Pipeline.hh>
#include <qpdf/QPDF.hh>

namespace parlor::app::pdf {
namespace {

constexpr std::size_t mostSpentBytes = 1'000'000'000;
constexpr std::size_t mostOperands = 1'000'000;
constexpr std::size_t mostDepth = 50;
constexpr double largestNumber = 1e9;

/// Ends the unpacking once there is too much.
class Collector : public Pipeline {
public:
    Collector() : Pipeline("stream", nullptr) {}

    void write(const unsigned char* data, std::size_t size) override {
        if (isFull())
            throw std::length_error("stream");
        bytes.append(reinterpret_cast<const char*>(data), size);
    }
    void finish() override {}
    bool isFull() const { return bytes.size() > mostPartBytes; }

    std::string bytes;
};

double numberIn(const std::string& digits) {
    return std::clamp(QByteArrayView(digits).toDouble(), -largestNumber, largestNumber);
}

Operand operandOf(const QPDFTokenizer::Token& token) {
    switch (token.getType()) {
    case QPDFTokenizer::tt_integer:
    case QPDFTokenizer::tt_real:
        return {Operand::Kind::Number, numberIn(token.getValue())};
    case QPDFTokenizer::tt_name:
        return {Operand::Kind::Name, 0, token.getValue().substr(1)};
    case QPDFTokenizer::tt_string:
        return {Operand::Kind::String, 0, token.getValue()};
    default:
        return {};
    }
}

} // namespace

Object::Object(const QPDFObjectHandle& handle) : handle_(std::make_shared<QPDFObjectHandle>(handle)) {
    if (handle_->isNull())
        handle_.reset();
}

Object Object::operator[](const std::string& key) const {
    if (isStream())
        return Object(handle_->getDict().getKey('/' + key));
    return handle_ && handle_->isDictionary() ? Object(handle_->getKey('/' + key)) : Object();
}

Object Object::inherited(const std::string& key) const {
    Object owner = *this;
    for (std::size_t i = 0; i < mostDepth && owner && !owner[key]; ++i)
        owner = owner["Parent"];
    return owner[key];
}

std::vector<Object> Object::items() const {
    std::vector<Object> objects;
    if (isArray())
        for (const QPDFObjectHandle& item : handle_->getArrayAsVector())
            objects.emplace_back(item);
    return objects;
}

std::vector<double> Object::numbers() const {
    std::vector<double> values;
    for (const Object& item : items())
        values.push_back(item.number());
    return values;
}

double Object::number(double fallback) const {
    if (!isNumber())
        return fallback;
    return handle_->isReal() ? numberIn(handle_->getRealValue())
                             : std::clamp(static_cast<double>(handle_->getIntValue()), -largestNumber, largestNumber);
}

int Object::integer(int fallback) const {
    return static_cast<int>(number(fallback));
}

std::string Object::name() const {
    return handle_ && handle_->isName() ? handle_->getName().substr(1) : std::string();
}

QString Object::text() const {
    return handle_ && handle_->isString() ? QString::fromStdString(handle_->getUTF8Value()) : QString();
}

std::string Object::bytes() const {
    return handle_ && handle_->isString() ? handle_->getStringValue() : std::string();
}

bool Object::isNumber() const {
    return handle_ && handle_->isNumber();
}

bool Object::isArray() const {
    return handle_ && handle_->isArray();
}

bool Object::isStream() const {
    return handle_ && handle_->isStream();
}

int Object::id() const {
    return handle_ ? handle_->getObjectID() : 0;
}

const Operand* Operand::find(std::string_view key) const {
    for (std::size_t i = 0; i + 1 < items.size(); i += 2)
        if (items[i].bytes == key)
            return &items[i + 1];
    return nullptr;
}

QString Operand::text() const {
    return Object(QPDFObjectHandle::newString(bytes)).text();
}

File::File(const QByteArray& bytes, std::function<bool()> isStopped)
    : qpdf_(std::make_unique<QPDF>()), isStopped_(std::move(isStopped)) {
    bool isLocked = false;
    try {
        qpdf_->setSuppressWarnings(true);
        qpdf_->processMemoryFile("PDF", bytes.constData(), bytes.size());
        for (const QPDFObjectHandle& page : qpdf_->getAllPages())
            pages_.emplace_back(page);
    } catch (const QPDFExc& error) {
        isLocked = error.getErrorCode() == qpdf_e_password || error.getErrorCode() == qpdf_e_unsupported;
    } catch (const std::exception&) {
        pages_.clear();
    }
    if (isLocked)
        throw Refusal(Refusal::tr("It is protected by a password. Open it in a PDF viewer, save or print a copy "
                                  "without one, and attach that."));
    if (pages_.empty())
        throw Refusal(Refusal::tr("The PDF is damaged or incomplete. Download or save it again."));
}

File::~File() = default;

Object File::catalogue() const {
    return Object(qpdf_->getTrailer())["Root"];
}

std::string File::data(const Object& stream) {
    Collector collector;
    bool isUnpacked = false;
    const bool isWhole =
        stream.isStream() && stream.handle_->pipeStreamData(&collector, &isUnpacked, 0, qpdf_dl_specialized);
    if (collector.isFull())
        refuseAsTooLarge(mostPartBytes);
    isDamaged_ |= !isWhole || !isUnpacked;
    spend(collector.bytes.size());
    return isUnpacked ? std::move(collector.bytes) : std::string();
}

void File::run(const std::string& program, const std::function<void(const std::string&, const Operands&)>& visit) {
    // A form that is drawn many times costs its length each time, and something even if it is empty.
    constexpr std::size_t leastCost = 200;
    spend(program.size() + leastCost);
    const std::shared_ptr<InputSource> source = std::make_shared<BufferInputSource>("content", program);
    QPDFTokenizer tokenizer;
    tokenizer.allowEOF();
    // The operands so far, and then each list that is open.
    std::vector<Operands> open(1);
    for (std::size_t count = 0;;) {
        const QPDFTokenizer::Token token = tokenizer.readToken(source, "content", true);
        const QPDFTokenizer::token_type_e type = token.getType();
        if (type == QPDFTokenizer::tt_eof)
            return;
        if (++count > mostOperands || open.size() > mostDepth) {
            isDamaged_ = true;
            return;
        }
        if (type == QPDFTokenizer::tt_array_open || type == QPDFTokenizer::tt_dict_open) {
            open.emplace_back();
        } else if ((type == QPDFTokenizer::tt_array_close || type == QPDFTokenizer::tt_dict_close) && open.size() > 1) {
            Operand list{Operand::Kind::List, 0, {}, std::move(open.back())};
            open.pop_back();
            open.back().push_back(std::move(list));
        } else if (type != QPDFTokenizer::tt_word) {
            open.back().push_back(operandOf(token));
        } else {
            checkStop();
            if (token.getValue() == "ID") {
                char space = 0;
                source->read(&space, 1);
                tokenizer.expectInlineImage(source);
            }
            visit(token.getValue(), open.front());
            open.resize(1);
            open.front().clear();
            count = 0;
        }
    }
}

bool File::takeDamage() {
    qpdf_->getWarnings();
    return std::exchange(isDamaged_, false);
}

void File::checkStop() const {
    if (isStopped_())
        throw Cancelled();
}

void File::spend(std::size_t bytes) {
    checkStop();
    spent_ += bytes;
    if (spent_ > mostSpentBytes)
        refuseAsTooLarge(mostSpentBytes);
}

} // namespace parlor::app::pdf
