#include "app/server/dialects/response_store.h"

#include "app/server/api_error.h"
#include "app/server/request_limits.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor::server {

void ResponseStore::keep(Stored response) {
    if (response.bytes() > limits::storedBytes)
        return;
    const std::scoped_lock lock(mutex_);
    stored_.push_front(std::make_shared<const Stored>(std::move(response)));
    std::size_t bytes = 0;
    std::size_t count = 0;
    const auto isBeyond = [&](const auto& stored) {
        bytes += stored->bytes();
        return ++count > limits::storedResponses || bytes > limits::storedBytes;
    };
    stored_.erase(std::ranges::find_if(stored_, isBeyond), stored_.end());
}

std::shared_ptr<const ResponseStore::Stored> ResponseStore::find(const std::string& id, const std::string& field) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(stored_, id, &Stored::id);
    if (found == stored_.end())
        throw ApiError(404,
                       fmt::format("There is no response \"{:.100}\". Parlor keeps only the latest, and only while it "
                                   "serves. Send the whole conversation as 'input'.",
                                   id),
                       "previous_response_not_found", field);
    stored_.splice(stored_.begin(), stored_, found);
    return stored_.front();
}

void ResponseStore::forget(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    stored_.remove_if([&](const auto& stored) { return stored->id == id; });
}

} // namespace parlor::server
