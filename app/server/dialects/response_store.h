#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace parlor::server {

/// The latest responses, for requests that go on from them. They are in memory alone, within the limits on their number
/// and size. Any thread may use it.
class ResponseStore {
public:
    struct Stored {
        std::string id;
        std::string input;    ///< A JSON array of all the items that it answered, those of earlier responses too.
        std::string response; ///< As it was sent.

        std::size_t bytes() const { return input.size() + response.size(); }
    };

    /// Drops those that were used longest ago, to make room.
    void keep(Stored response);
    /// Throws an ApiError that names `field` if there is none.
    std::shared_ptr<const Stored> find(const std::string& id, const std::string& field = {});
    void forget(const std::string& id);

private:
    std::mutex mutex_;
    std::list<std::shared_ptr<const Stored>> stored_; ///< The one that was used last is first.
};

} // namespace parlor::server
