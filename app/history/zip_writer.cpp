#include "app/history/zip_writer.h"

#include "app/storage/paths.h"
#include "engine/base/fail.h"
#include "engine/base/system/replace_file.h"

#include <QBuffer>

#include <zip.h>

#include <deque>

namespace parlor::app {
namespace {

/// What libzip calls back, which may throw although libzip is C.
class ZipCallback {
public:
    explicit ZipCallback(std::exception_ptr& failure) : failure_(failure) {}
    virtual ~ZipCallback() = default;

    zip_source_t* source() { return zip_source_function_create(&ZipCallback::call, this, nullptr); }

protected:
    virtual zip_int64_t obey(zip_source_cmd_t command, char* data, qint64 size) = 0;

private:
    static zip_int64_t call(void* state, void* data, zip_uint64_t size, zip_source_cmd_t command) {
        auto& self = *static_cast<ZipCallback*>(state);
        if (command == ZIP_SOURCE_ERROR) {
            const zip_error_t error{ZIP_ER_WRITE, 0, nullptr};
            return zip_error_to_data(&error, data, size);
        }
        try {
            return self.obey(command, static_cast<char*>(data), static_cast<qint64>(size));
        } catch (...) {
            self.failure_ = std::current_exception();
            return -1;
        }
    }

    std::exception_ptr& failure_;
};

/// libzip's own files are neither private nor synced. It goes back to complete each header, which a FileReplacement
/// cannot, so the bytes wait here until it has returned to the end.
class ZipOutput : public ZipCallback {
public:
    ZipOutput(const QString& path, std::exception_ptr& failure) : ZipCallback(failure), file_(pathOf(path)) {
        waiting_.open(QIODevice::WriteOnly);
    }

private:
    zip_int64_t obey(zip_source_cmd_t command, char* data, qint64 size) override {
        switch (command) {
        case ZIP_SOURCE_SUPPORTS:
            return ZIP_SOURCE_SUPPORTS_WRITABLE;
        case ZIP_SOURCE_STAT:
            return sizeof(zip_stat_t);
        case ZIP_SOURCE_WRITE:
            return waiting_.write(data, size);
        case ZIP_SOURCE_TELL_WRITE:
            return written_ + waiting_.pos();
        case ZIP_SOURCE_SEEK_WRITE:
            return seek(zip_source_seek_compute_offset(written_ + waiting_.pos(), written_ + waiting_.size(), data,
                                                       size, nullptr));
        case ZIP_SOURCE_COMMIT_WRITE:
            flush();
            file_.commit();
            return 0;
        default:
            return 0;
        }
    }

    zip_int64_t seek(qint64 offset) {
        if (offset < written_ || !waiting_.seek(offset - written_))
            return -1;
        if (waiting_.pos() == waiting_.size())
            flush();
        return 0;
    }

    void flush() {
        file_.write({waiting_.data().constData(), static_cast<std::size_t>(waiting_.size())});
        written_ += waiting_.size();
        waiting_.buffer().clear();
        waiting_.seek(0);
    }

    FileReplacement file_;
    qint64 written_ = 0;
    QBuffer waiting_;
};

/// A file whose contents are made when its turn comes.
class ZipInput : public ZipCallback {
public:
    ZipInput(std::function<QByteArray()> contents, std::exception_ptr& failure)
        : ZipCallback(failure), contents_(std::move(contents)) {}

private:
    zip_int64_t obey(zip_source_cmd_t command, char* data, qint64 size) override {
        switch (command) {
        case ZIP_SOURCE_SUPPORTS:
            return ZIP_SOURCE_SUPPORTS_READABLE;
        case ZIP_SOURCE_STAT:
            return sizeof(zip_stat_t);
        case ZIP_SOURCE_OPEN:
            bytes_ = contents_();
            return 0;
        case ZIP_SOURCE_READ:
            size = std::min<qint64>(size, bytes_.size() - read_);
            std::copy_n(bytes_.constData() + std::exchange(read_, read_ + size), size, data);
            return size;
        case ZIP_SOURCE_CLOSE:
            bytes_.clear();
            return 0;
        default:
            return 0;
        }
    }

    std::function<QByteArray()> contents_;
    QByteArray bytes_;
    qint64 read_ = 0;
};

} // namespace

void writeZip(const QString& path, const QStringList& names, const std::function<QByteArray(qsizetype)>& contentsAt) {
    constexpr zip_uint32_t quickCompression = 3;
    constexpr zip_uint32_t privateFile = 0100600U << 16;
    std::exception_ptr failure;
    ZipOutput output(path, failure);
    std::deque<ZipInput> inputs;
    std::unique_ptr<zip_t, void (*)(zip_t*)> zip(zip_open_from_source(output.source(), ZIP_TRUNCATE, nullptr),
                                                 zip_discard);
    const auto check = [&](bool succeeded) {
        if (failure)
            std::rethrow_exception(failure);
        if (!succeeded)
            fail("{} could not be written: {}.", pathOf(path), zip ? zip_strerror(zip.get()) : "no memory");
    };
    check(zip != nullptr);
    for (qsizetype place = 0; place < names.size(); ++place) {
        ZipInput& input = inputs.emplace_back([&contentsAt, place] { return contentsAt(place); }, failure);
        const zip_int64_t index = zip_file_add(zip.get(), qUtf8Printable(names[place]), input.source(), 0);
        check(index >= 0 && zip_set_file_compression(zip.get(), index, ZIP_CM_DEFLATE, quickCompression) == 0 &&
              zip_file_set_external_attributes(zip.get(), index, 0, ZIP_OPSYS_UNIX, privateFile) == 0);
    }
    // It frees the archive only if it succeeds.
    zip_t* const closing = zip.release();
    if (zip_close(closing) != 0)
        zip.reset(closing);
    check(zip == nullptr);
}

} // namespace parlor::app
