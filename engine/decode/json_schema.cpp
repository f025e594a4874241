#include "engine/decode/json_schema.h"

#include "engine/base/fail.h"
#include "engine/decode/schema/compiler.h"

#include <nlohmann/json.hpp>

namespace parlor {

void checkJsonSchema(std::string_view text) {
    const schema::Json document = schema::parse(text);
    Grammar grammar;
    if (!grammar.prune(schema::Compiler(grammar, document, {{grammar.text("\"")}}, true).value()))
        fail("No value fits the schema.");
}

} // namespace parlor
