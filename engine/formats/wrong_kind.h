#pragma once

#include "engine/base/error.h"
#include "engine/base/paths.h"

namespace parlor {

/// A whole file of a kind that Parlor does not chat with. The message is its path, the verdict and the advice.
class WrongKind : public Error {
public:
    enum class Kind {
        Accessory, ///< An adapter, an image projector, an embedding model or a vocabulary alone.
        UnknownFamily,
    };

    WrongKind(Kind kind, const std::filesystem::path& path, const std::string& verdict, const std::string& advice)
        : Error(toUtf8(path) + ' ' + verdict + advice), kind_(kind), verdict_(verdict) {}

    Kind kind() const { return kind_; }
    /// Such as "holds no weights."
    const std::string& verdict() const { return verdict_; }

private:
    Kind kind_;
    std::string verdict_;
};

} // namespace parlor
