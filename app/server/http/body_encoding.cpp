#include "app/server/http/body_encoding.h"

#include "app/server/request_limits.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>

namespace parlor::server {

std::string decodeBody(std::string body, std::string encoding) {
    std::ranges::transform(encoding, encoding.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (encoding == "br" || encoding == "zstd" || encoding == "compress")
        throw ApiError(415, fmt::format("The Content-Encoding \"{}\" is not gzip or deflate.", encoding));
    // Some clients name their character set here.
    if (encoding != "gzip" && encoding != "x-gzip" && encoding != "deflate")
        return body;

    std::string plain;
    z_stream stream{};
    stream.next_in = reinterpret_cast<Bytef*>(body.data());
    stream.avail_in = body.size();
    constexpr int eitherHeader = 32;
    if (inflateInit2(&stream, MAX_WBITS + eitherHeader) != Z_OK)
        throw std::bad_alloc();
    int result = Z_OK;
    while (result == Z_OK && stream.total_out <= limits::bodyBytes) {
        plain.resize(std::min(2 * plain.size() + 65536, limits::bodyBytes + 1));
        stream.next_out = reinterpret_cast<Bytef*>(plain.data()) + stream.total_out;
        stream.avail_out = plain.size() - stream.total_out;
        result = inflate(&stream, Z_NO_FLUSH);
    }
    plain.resize(stream.total_out);
    inflateEnd(&stream);

    if (plain.size() > limits::bodyBytes)
        throw bodyTooLarge();
    if (result != Z_STREAM_END)
        throw ApiError(400, fmt::format("The body is not valid {}.", encoding));
    return plain;
}

ApiError bodyTooLarge() {
    return {413, fmt::format("The body is over the limit of {} MiB.", limits::bodyBytes >> 20), "request_too_large"};
}

} // namespace parlor::server
