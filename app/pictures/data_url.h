#pragma once

#include "engine/base/error.h"
#include "engine/base/picture.h"

#include <optional>
#include <string_view>

/// Pictures as OpenAI's `image_url` parts bring them, for code that is free of Qt.
namespace parlor::app {

/// Why a picture cannot be used, in sentences that start with "It".
class BadPicture : public Error {
public:
    using Error::Error;
};

/// Nothing is fetched and no path is read: any URL but a `data:` one throws a BadPicture.
Picture pictureFromUrl(std::string_view url, Detail detail);

/// OpenAI's "high" is its usual detail, and "original" its most.
std::optional<Detail> detailOfImageUrl(std::string_view name);

} // namespace parlor::app
