#include "engine/text/family_templates.h"

#include "engine/formats/checkpoint.h"

namespace parlor {
namespace {

constexpr std::string_view preamble = R"(
{%- set has_system = messages[0].role in ['system', 'developer'] %}
{%- set system = messages[0].content if has_system else '' %}
{%- set turns = messages[1:] if has_system else messages %}
)";

constexpr std::string_view gemma3 = R"(
{{- bos_token }}
{%- for turn in turns %}
    {%- if turn.role != ['user', 'assistant'][loop.index0 % 2] %}
        {{- raise_exception('The user and the assistant must take turns.') }}
    {%- endif %}
    {{- '<start_of_turn>user\n' if turn.role == 'user' else '<start_of_turn>model\n' }}
    {{- system + '\n\n' if has_system and loop.first else '' }}
    {{- turn.content | trim + '<end_of_turn>\n' }}
{%- endfor %}
{{- '<start_of_turn>model\n' if add_generation_prompt else '' }})";

constexpr std::string_view gemma4 = R"(
{%- set thinks = enable_thinking | default(false) %}
{{- bos_token }}
{%- if has_system or thinks %}
    {{- '<|turn>system\n' + ('<|think|>\n' if thinks else '') + system | trim + '<turn|>\n' }}
{%- endif %}
{%- for turn in turns %}
    {%- if turn.role == 'assistant' %}
        {{- '<|turn>model\n' + turn.content.split('<channel|>')[-1] | trim + '<turn|>\n' }}
    {%- else %}
        {{- '<|turn>' + turn.role + '\n' + turn.content | trim + '<turn|>\n' }}
    {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|turn>model\n' + ('' if thinks or is_small else '<|channel>thought\n<channel|>') }}
{%- endif %})";

constexpr std::string_view qwen35 = R"(
{{- '<|im_start|>system\n' + system | trim + '<|im_end|>\n' if has_system else '' }}
{%- for turn in turns %}
    {%- set text = turn.content | trim %}
    {%- if turn.role not in ['user', 'assistant'] %}
        {{- raise_exception('Only the user and the assistant may follow the first message.') }}
    {%- elif turn.role == 'assistant' %}
        {%- set text = text.split('</think>')[-1].lstrip('\n') %}
        {%- if loop.last %}
            {%- set text = '<think>\n' + turn.reasoning_content | default('') | trim + '\n</think>\n\n' + text %}
        {%- endif %}
    {%- endif %}
    {{- '<|im_start|>' + turn.role + '\n' + text + '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|im_start|>assistant\n<think>\n' + ('' if enable_thinking | default(not is_small) else '\n</think>\n\n') }}
{%- endif %})";

constexpr std::string_view gptOss = R"(
{{- '<|start|>system<|message|>' }}
{{- model_identity | default('You are ChatGPT, a large language model trained by OpenAI.') }}
{{- '\nKnowledge cutoff: 2024-06\nCurrent date: ' + strftime_now('%Y-%m-%d') }}
{{- '\n\nReasoning: ' + reasoning_effort | default('medium') }}
{{- '\n\n# Valid channels: analysis, commentary, final. Channel must be included for every message.<|end|>' }}
{{- '<|start|>developer<|message|># Instructions\n\n' + system + '\n\n<|end|>' if system else '' }}
{%- for turn in turns %}
    {%- if turn.role == 'user' %}
        {{- '<|start|>user<|message|>' + turn.content + '<|end|>' }}
    {%- elif turn.role == 'assistant' %}
        {{- '<|start|>assistant<|channel|>final<|message|>' + turn.content + '<|end|>' }}
    {%- endif %}
{%- endfor %}
{{- '<|start|>assistant' if add_generation_prompt else '' }})";

constexpr std::string_view mistral3 = R"(
{{- bos_token + ('[SYSTEM_PROMPT]' + system + '[/SYSTEM_PROMPT]' if has_system else '') }}
{%- for turn in turns %}
    {%- if turn.role != ['user', 'assistant'][loop.index0 % 2] %}
        {{- raise_exception('The user and the assistant must take turns.') }}
    {%- endif %}
    {{- '[INST]' + turn.content + '[/INST]' if turn.role == 'user' else turn.content + eos_token }}
{%- endfor %})";

constexpr std::string_view glm47 = R"(
{{- '[gMASK]<sop>' + ('<|system|>' + system if has_system else '') }}
{%- for turn in turns %}
    {{- '<|' + turn.role + '|>' }}
    {%- if turn.role == 'assistant' %}
        {%- set thought = turn.reasoning_content | default('') | trim if loop.last else '' %}
        {{- ('<think>' + thought if thought else '') + '</think>' + turn.content.split('</think>')[-1] | trim }}
    {%- else %}
        {{- turn.content }}
    {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|assistant|>' + ('<think>' if enable_thinking | default(true) else '</think>') }}
{%- endif %})";

constexpr std::string_view nemotron3 = R"(
{{- '<|im_start|>system\n' + system + '<|im_end|>\n' }}
{%- for turn in turns %}
    {%- set text = turn.content %}
    {%- if turn.role == 'assistant' %}
        {%- set text = ('<think></think>' + text.split('</think>')[-1]) | trim %}
    {%- endif %}
    {{- '<|im_start|>' + turn.role + '\n' + text + '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|im_start|>assistant\n<think>' + ('\n' if enable_thinking | default(true) else '</think>') }}
{%- endif %})";

FallbackTemplate layout(const std::string& family, std::string_view body, bool isSmall = false) {
    std::string source = isSmall ? "{%- set is_small = true %}" : "{%- set is_small = false %}";
    return {family + "'s layout", source.append(preamble).append(body)};
}

} // namespace

std::optional<FallbackTemplate> familyChatTemplate(const Checkpoint& checkpoint, const Tokenizer& tokenizer) {
    const auto architecture = checkpoint.config.get<std::string>("general.architecture", "");
    const auto size = [&](const char* name) { return checkpoint.config.get<std::int64_t>(architecture + name, 0); };
    const auto has = [&](std::string_view token) { return tokenizer.findStructural(token).has_value(); };

    if ((architecture == "gemma2" || architecture == "gemma3") && has("<start_of_turn>"))
        return layout("Gemma", gemma3);
    // Gemma 4's sizes E2B and E4B are not given an empty thought.
    if (architecture == "gemma4" && has("<|turn>"))
        return layout("Gemma 4", gemma4, size(".embedding_length_per_layer_input") > 0);
    // Qwen3.5's sizes 0.8B and 2B think only when asked.
    if (architecture.starts_with("qwen35") && has("<|im_start|>") && has("<think>")) {
        const std::int64_t width = size(".embedding_length");
        return layout("Qwen3.5", qwen35, architecture == "qwen35" && (width == 1024 || width == 2048));
    }
    if ((architecture == "gpt-oss" || architecture == "gptoss") && has("<|channel|>"))
        return layout("gpt-oss", gptOss);
    if (architecture == "mistral3" && has("[SYSTEM_PROMPT]"))
        return layout("Mistral 3", mistral3);
    if ((architecture == "glm4moelite" || architecture == "deepseek2") && has("[gMASK]"))
        return layout("GLM", glm47);
    if (architecture.starts_with("nemotron_h") && has("<|im_start|>") && has("<think>"))
        return layout("Nemotron 3", nemotron3);
    return std::nullopt;
}

} // namespace parlor
