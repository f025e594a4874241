#include "engine/text/tokenizers/tokenizer_json.h"

#include "engine/base/fail.h"
#include "engine/base/input_checks.h"
#include "engine/formats/impostors.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

namespace parlor {
namespace {

using Json = nlohmann::json;
using Event = Json::parse_event_t;

constexpr JsonLimits tokenizerJson{.bytes = 64'000'000, .values = 4'000'000, .nesting = 16};
constexpr std::size_t maxAddedTokenEvents = 64;
/// With a callback, the parser searches an object's siblings each time that one ends, which takes quadratic time.
constexpr std::size_t maxOtherEvents = 20'000;

/// Watches the parser, and takes added_tokens, model.vocab and model.merges out of the tree as they go by.
class Collector {
public:
    Collector(TokenizerJson& result, const std::filesystem::path& file) : result_(result), file_(toUtf8(file)) {}

    bool keeps(int depth, Event event, const Json& value) {
        if (event == Event::key && depth == 1) {
            inModel_ = value == "model";
            inAddedTokens_ = value == "added_tokens";
        }
        if (inAddedTokens_ && depth >= 2)
            return takeAddedToken(depth, event, value);
        if (event == Event::key && depth == 2)
            list_ = value == "vocab" ? List::Vocabulary : value == "merges" ? List::Merges : List::None;
        if (!inModel_ || list_ == List::None || depth < 3) {
            limits::check(file_, ++otherEvents_, maxOtherEvents, "keys, values and brackets beside its tokens");
            return true;
        }
        return list_ == List::Vocabulary ? takeVocabulary(depth, event, value) : takeMerge(depth, event, value);
    }

private:
    enum class List { None, Vocabulary, Merges };

    bool takeAddedToken(int depth, Event event, const Json& value) {
        if (depth == 2 && event != Event::object_start && event != Event::object_end)
            fail("In {}, \"added_tokens\" is not a list of objects.", file_);
        limits::check(file_, ++addedTokenEvents_, maxAddedTokenEvents, "keys, values and brackets in an added token");
        if (depth > 2 || event == Event::object_start)
            return true;
        addedTokenEvents_ = 0;
        result_.addedTokens.emplace_back(value, file_);
        limits::check(file_, result_.addedTokens.size(), limits::addedTokens, "added tokens");
        return false;
    }

    /// A token is a key with its id or, in a Unigram model, a list of its spelling and its score.
    bool takeVocabulary(int depth, Event event, const Json& value) {
        if (depth == 3 && event == Event::array_start)
            return true;
        if (depth == 3 && event == Event::key) {
            result_.vocabulary.push_back(append(value.get_ref<const std::string&>(), 0));
        } else if (depth == 3 && event == Event::value && !result_.vocabulary.empty()) {
            if (!value.is_number_unsigned() || value.get<std::uint64_t>() >= limits::tokens)
                fail("{} is damaged: a token has the id {:.40}.", file_, value.dump());
            result_.vocabulary.back().number = value.get<Token>();
        } else if (depth == 4 && event == Event::value && value.is_string()) {
            const auto id = static_cast<Token>(result_.vocabulary.size());
            result_.vocabulary.push_back(append(value.get_ref<const std::string&>(), id));
        } else if (depth == 4 && event == Event::value && value.is_number()) {
            result_.scores.push_back(value.get<double>());
        }
        return false;
    }

    /// A merge is written "a b" or ["a", "b"].
    bool takeMerge(int depth, Event event, const Json& value) {
        if (event == Event::array_start && depth == 3) {
            sides_.clear();
            return true;
        }
        if (event == Event::value && value.is_string() && depth == 4) {
            sides_.push_back(value.get<std::string>());
            if (sides_.size() > 2)
                refuseMerge();
        } else if (event == Event::value && value.is_string() && depth == 3) {
            const std::string_view pair = value.get_ref<const std::string&>();
            const std::size_t space = pair.find(' ', 1);
            addMerge(pair.substr(0, space), space < pair.size() ? pair.substr(space + 1) : "");
        } else if (event == Event::array_end && sides_.size() == 2) {
            addMerge(sides_[0], sides_[1]);
        } else {
            refuseMerge();
        }
        return false;
    }

    void addMerge(std::string_view left, std::string_view right) {
        if (left.empty() || right.empty())
            refuseMerge();
        result_.merges.push_back(append(left, static_cast<std::int32_t>(left.size())));
        result_.merges.back().size += append(right, 0).size;
    }

    [[noreturn]] void refuseMerge() const {
        fail("{} is damaged: merge {} is not a pair.", file_, result_.merges.size() + 1);
    }

    TokenizerJson::Item append(std::string_view text, std::int32_t number) {
        result_.text += text;
        return {result_.text.size() - text.size(), static_cast<std::uint32_t>(text.size()), number};
    }

    TokenizerJson& result_;
    std::string file_;
    bool inModel_ = false;
    bool inAddedTokens_ = false;
    std::size_t addedTokenEvents_ = 0;
    std::size_t otherEvents_ = 0;
    List list_ = List::None;
    std::vector<std::string> sides_;
};

} // namespace

TokenizerJson::TokenizerJson(const std::filesystem::path& file) {
    const MappedFile mapped(file);
    checkJson(toUtf8(file), mapped.text(), tokenizerJson);
    Collector collector(*this, file);
    try {
        const auto keeps = [&](int depth, Event event, Json& value) { return collector.keeps(depth, event, value); };
        rest = Metadata(Json::parse(mapped.text(), keeps), toUtf8(file));
    } catch (const Json::exception& error) {
        refusePlaceholder(mapped);
        refuseJson(toUtf8(file), error);
    }
}

std::vector<Metadata> objectsIn(const Metadata& parent, std::string_view key) {
    std::vector<Metadata> objects;
    if (!parent.has(key))
        return objects;
    for (const Json& item : *parent.json().find(key)) {
        if (!item.is_object())
            fail("In {}, \"{}\" is not a list of objects.", parent.source(), key);
        objects.emplace_back(item, parent.source());
    }
    return objects;
}

} // namespace parlor
