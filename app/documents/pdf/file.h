#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <vector>

class QPDF;
class QPDFObjectHandle;

/// A PDF's objects and syntax. Only file.cpp knows the library that reads them.
namespace parlor::app::pdf {

/// Asking one for what it does not have gives nothing: an absent object, no items, or the fallback.
class Object {
public:
    Object() = default;
    explicit Object(const QPDFObjectHandle& handle);

    explicit operator bool() const { return handle_ != nullptr; }
    /// Of a dictionary or a stream. Keys and names have no slash.
    Object operator[](const std::string& key) const;
    /// From itself, or else from the nearest Parent that has it.
    Object inherited(const std::string& key) const;
    std::vector<Object> items() const;
    std::vector<double> numbers() const;
    double number(double fallback = 0) const;
    int integer(int fallback = 0) const;
    std::string name() const;
    /// Of a text string.
    QString text() const;
    /// Of any string.
    std::string bytes() const;
    bool isNumber() const;
    bool isArray() const;
    bool isStream() const;
    /// Its object number, or 0 for a direct object.
    int id() const;

private:
    friend class File;
    std::shared_ptr<QPDFObjectHandle> handle_;
};

/// What stands before an operator in a content stream or a CMap.
struct Operand {
    enum class Kind { Other, Number, Name, String, List };

    Kind kind = Kind::Other;
    double number = 0;
    std::string bytes = {};
    std::vector<Operand> items = {}; ///< Of an array, or a dictionary's keys and values in turn.

    /// Of a dictionary, or null.
    const Operand* find(std::string_view key) const;
    QString text() const;
};
using Operands = std::vector<Operand>;

/// Its bytes must outlive it. Throws a Refusal for a file that cannot be opened or asks for too much work.
class File {
public:
    File(const QByteArray& bytes, std::function<bool()> isStopped);
    ~File();

    Object catalogue() const;
    const std::vector<Object>& pages() const { return pages_; }

    /// What can be unpacked of a stream.
    std::string data(const Object& stream);
    /// Calls `visit` for each operator.
    void run(const std::string& program, const std::function<void(const std::string&, const Operands&)>& visit);
    /// Whether something could not be read since the last call.
    bool takeDamage();
    void checkStop() const;

private:
    void spend(std::size_t bytes);

    std::unique_ptr<QPDF> qpdf_;
    std::function<bool()> isStopped_;
    std::vector<Object> pages_;
    std::size_t spent_ = 0;
    bool isDamaged_ = false;
};

} // namespace parlor::app::pdf
