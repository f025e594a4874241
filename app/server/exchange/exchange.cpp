#include "app/server/exchange/exchange.h"

#include <fmt/core.h>

namespace parlor::server {
namespace {

struct PictureCensus {
    std::size_t count = 0;
    std::size_t bytes = 0;

    void note(const Json& encoded) {
        ++count;
        // Some writers of JSON escape each slash, and base64 has one in 64.
        bytes += encoded.is_string() ? encoded.get_ref<const std::string&>().size() * 17 / 16 : 0;
    }

    /// Of messages or their parts, in any dialect.
    void search(const Json& items) {
        if (!items.is_array())
            return;
        for (const Json& item : items) {
            if (item.contains("image_url"))
                note(item["image_url"].contains("url") ? item["image_url"]["url"] : item["image_url"]);
            if (item.contains("source") && item["source"].contains("data") && item.value("type", Json()) == "image")
                note(item["source"]["data"]);
            noteOllamas(item);
            for (const char* parts : {"content", "output"})
                if (item.contains(parts))
                    search(item[parts]);
        }
    }

    void noteOllamas(const Json& object) {
        if (object.contains("images") && object["images"].is_array())
            for (const Json& image : object["images"])
                note(image);
    }
};

} // namespace

std::size_t checkPicturesIn(const Field& given) {
    PictureCensus census;
    census.search(given.json());
    census.noteOllamas(given.json());
    if (census.count > limits::pictures)
        throw ApiError::invalid(given.isList() ? given.path() : "images",
                                fmt::format("has more than {} pictures.", limits::pictures));
    return census.bytes;
}

Field Exchange::readBody() {
    const std::string text = client.readBody();
    // Text takes far longer for its size than a picture does.
    const auto checkText = [&](std::size_t pictureBytes) {
        if (text.size() > limits::textBytes + pictureBytes)
            throw ApiError(
                413, fmt::format("Beside any pictures, the body is over the limit of {} MiB.", limits::textBytes >> 20),
                "request_too_large");
    };
    checkText(text.find("image") == std::string::npos ? 0 : text.size());
    body_ = parseJson(text);
    if (!body_.is_object())
        throw ApiError(400, "The body must be a JSON object.", "invalid_json");
    const Field body(body_);
    checkText(checkPicturesIn(body) + checkPicturesIn(body["messages"]) + checkPicturesIn(body["input"]));
    return Field(body_);
}

Follower Exchange::submit(Request request) {
    body_ = nullptr;
    using Kind = LibraryModel::Kind;
    const LibraryModel model =
        request.isForEmbedder()
            ? services.catalogue.embedder(request.model, request.job == Job::Ranking ? Kind::Ranking : Kind::Embedding)
            : services.catalogue.chatModel(request.model);
    auto ticket = std::make_shared<Ticket>(std::move(request), model.path);
    services.dispatcher.submit(ticket);
    return {client, std::move(ticket), model.path.empty() ? "" : model.name};
}

} // namespace parlor::server
