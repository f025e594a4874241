#include "app/server/dialects/embeddings.h"

#include "app/server/dialects/dialects.h"

#include <QByteArray>
#include <QtEndian>

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace parlor::server {
namespace {

double lengthOf(const std::vector<float>& vector) {
    return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

/// It keeps its length, as OpenAI's do.
void shorten(std::vector<float>& vector, std::size_t dimensions) {
    const double before = lengthOf(vector);
    vector.resize(dimensions);
    if (const double after = lengthOf(vector); after > 0)
        for (float& number : vector)
            number = static_cast<float>(number * before / after);
}

std::string base64Of(const std::vector<float>& vector) {
    QByteArray bytes(static_cast<qsizetype>(vector.size() * sizeof(float)), 0);
    qToLittleEndian<float>(vector.data(), static_cast<qsizetype>(vector.size()), bytes.data());
    return bytes.toBase64().toStdString();
}

void answerEmbeddings(Exchange& exchange) {
    const Field body = exchange.readBody();
    const std::string format = body["encoding_format"].stringOr("float");
    if (format != "float" && format != "base64")
        body["encoding_format"].refuse("must be float or base64.");
    if (body["input"].json().empty())
        body["input"].refuse("must be a text, or a list of at least one.");
    const Vectors made = embed(exchange, body, body["input"], static_cast<bool>(body["truncate_prompt_tokens"]));
    Json data = Json::array();
    for (const std::vector<float>& vector : made.vectors)
        data.push_back({{"object", "embedding"},
                        {"index", data.size()},
                        {"embedding", format == "base64" ? Json(base64Of(vector)) : Json(vector)}});
    exchange.send({{"object", "list"},
                   {"data", std::move(data)},
                   {"model", made.model},
                   {"usage", {{"prompt_tokens", made.tokens}, {"total_tokens", made.tokens}}}});
}

/// With `texts` in place of `documents`, it has the shape of Hugging Face's text-embeddings-inference.
void answerRerank(Exchange& exchange) {
    const Field body = exchange.readBody();
    const bool isBare = static_cast<bool>(body["texts"]);
    const Field documents = body[isBare ? "texts" : "documents"];
    Request request{.job = Job::Ranking, .model = body["model"].stringOr(""), .query = body["query"].string()};
    for (const Field& document : documents.items(limits::texts))
        request.texts.push_back((document.json().is_object() ? document["text"] : document).string());
    if (!documents)
        documents.refuse("is required.");
    // Each text is read with the query.
    if (request.query.size() > limits::queryBytes)
        body["query"].refuse(fmt::format("is longer than {} KiB.", limits::queryBytes >> 10));
    refuseUnsupported(body, {{"max_tokens_per_doc", nullptr}, {"rank_fields", {"text"}}});
    const Field top = firstGiven({body["top_n"], body["top_k"]});
    const std::size_t most = top ? top.integer(0) : 0;
    const bool returnsTexts = firstGiven({body["return_documents"], body["return_text"]}).booleanOr(false);
    const bool isRaw = body["raw_scores"].booleanOr(false);

    Follower follower = exchange.submit(std::move(request));
    const auto [start, ranks] = follower.await();
    std::vector<std::size_t> order(ranks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&ranks = ranks](std::size_t at) { return ranks[at].vector.front(); });
    order.resize(most > 0 ? std::min(most, order.size()) : order.size());

    Json results = Json::array();
    for (const std::size_t index : order) {
        const double logit = ranks[index].vector.front();
        Json& result = results.emplace_back(Json{{"index", index}});
        result[isBare ? "score" : "relevance_score"] = isRaw ? logit : 1 / (1 + std::exp(-logit));
        if (returnsTexts)
            (isBare ? result : result["document"])["text"] = follower.request().texts[index];
        if (ranks[index].isCut)
            result["truncated"] = true;
    }
    int tokens = 0;
    for (const Embedding& rank : ranks)
        tokens += rank.tokens;
    exchange.send(isBare ? results
                         : Json{{"id", newId("rerank-")},
                                {"object", "list"},
                                {"model", start.model},
                                {"results", results},
                                {"usage", {{"prompt_tokens", tokens}, {"total_tokens", tokens}}}});
}

} // namespace

Vectors embed(Exchange& exchange, const Field& body, const Field& input, bool cuts) {
    Request request{
        .job = Job::Embedding, .model = body["model"].stringOr(""), .mayCutTexts = body["truncate"].booleanOr(cuts)};
    if (input.isList() && !input.json().empty() && (input.json()[0].is_number() || input.json()[0].is_array()))
        input.refuse("must be text, since a client's tokens are seldom this model's. In LangChain, set "
                     "check_embedding_ctx_length=False.");
    for (const Field& text : input.oneOrMore(limits::texts))
        request.texts.push_back(text.string());
    if (const std::string type = body["input_type"].stringOr(""); type.ends_with("query"))
        request.purpose = Embedder::Purpose::Query;
    else if (type.ends_with("document") || type == "passage")
        request.purpose = Embedder::Purpose::Document;
    else if (!type.empty())
        body["input_type"].refuse("must be query or document.");
    const std::size_t dimensions = body["dimensions"] ? body["dimensions"].integer(1) : 0;

    Follower::Outcome outcome = exchange.submit(std::move(request)).await();
    Vectors made{outcome.start.model};
    for (Embedding& embedding : outcome.embeddings) {
        if (dimensions > embedding.vector.size())
            throw ApiError::invalid("dimensions", fmt::format("is {}, and the vectors of {} have {}.", dimensions,
                                                              made.model, embedding.vector.size()));
        if (dimensions > 0)
            shorten(embedding.vector, dimensions);
        made.tokens += embedding.tokens;
        made.vectors.push_back(std::move(embedding.vector));
    }
    return made;
}

Dialect embeddingsDialect() {
    return {{{"POST", "/v1/embeddings", answerEmbeddings},
             {"POST", "/v1/rerank", answerRerank},
             {"POST", "/v1/reranking", answerRerank},
             {"POST", "/v2/rerank", answerRerank}},
            openAiError};
}

} // namespace parlor::server
