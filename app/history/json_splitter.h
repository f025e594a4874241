#pragma once

#include <QByteArray>
#include <QStringConverter>

#include <functional>
#include <optional>

namespace parlor::app {

/// Cuts a JSON list into its items as the bytes come, and holds one item at a time. A text that is not a list is one
/// item. It only counts brackets: a streaming parser would end at the first fault, which here costs one item.
class JsonSplitter {
public:
    /// Gets UTF-8. Of an item that has more than `mostBytes`, it gets a little more than that many.
    using Visit = std::function<void(const QByteArray& item)>;

    JsonSplitter(qsizetype mostBytes, Visit visit) : mostBytes_(mostBytes), visit_(std::move(visit)) {}

    /// These two throw an Error if the list itself is broken.
    void add(QByteArrayView bytes);
    void finish();

private:
    enum class Place { Before, InList, AfterList, InOther };

    void split(QByteArrayView text);
    /// Where the present item ends, or the text's size.
    qsizetype endOfItem(QByteArrayView text);
    void keep(QByteArrayView text);
    void endItem();

    qsizetype mostBytes_;
    Visit visit_;
    bool hasBegun_ = false;
    std::optional<QStringDecoder> decoder_; ///< Unless it is UTF-8.
    QStringEncoder encoder_{QStringEncoder::Utf8};
    Place place_ = Place::Before;
    QByteArray item_;
    qint64 depth_ = 0;
    bool isInString_ = false;
    bool isEscaped_ = false;
};

} // namespace parlor::app
