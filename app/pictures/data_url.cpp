#include "app/pictures/data_url.h"

#include "app/pictures/picture_file.h"

namespace parlor::app {

PictureFile pictureInDataUrl(std::string_view url) {
    const std::size_t comma = url.find(',');
    const QByteArray head = QByteArrayView(url.substr(0, comma)).toByteArray().toLower();
    if (comma == std::string_view::npos || !head.startsWith("data:") || !head.endsWith(";base64"))
        throw BadPicture("It must be a URL that starts like \"data:image/png;base64,\". Parlor fetches no address and "
                         "reads no path.");
    // Many tools break base64 into lines.
    QByteArray letters(url.data() + comma + 1, static_cast<qsizetype>(url.size() - comma - 1));
    letters.removeIf([](char letter) { return letter == '\n' || letter == '\r' || letter == ' '; });
    const auto decoded = QByteArray::fromBase64Encoding(std::move(letters), QByteArray::AbortOnBase64DecodingErrors);
    if (!decoded)
        throw BadPicture("It is not valid base64.");
    return PictureFile(*decoded);
}

Picture pictureFromUrl(std::string_view url, Detail detail) {
    return pictureInDataUrl(url).forModel(detail);
}

std::optional<Detail> detailOfImageUrl(std::string_view name) {
    if (name == "auto" || name == "high")
        return Detail::Standard;
    if (name == "low" || name == "original")
        return name == "low" ? Detail::Low : Detail::High;
    return std::nullopt;
}

} // namespace parlor::app
