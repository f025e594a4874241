#compdef parlor-cli
# Completes parlor-cli in zsh. The program itself says what may come next.

_parlor-cli() {
    local line program=${(Q)words[1]} result=1
    local -a lines described
    lines=("${(@f)$(${program/#\~\//$HOME/} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
    for line in "${(@)lines[2,-1]}"; do
        described+=("${${${line//\\/\\\\}//:/\\:}/$'\t'/:}")
    done
    compset -P 1 '--*='
    _describe parlor-cli described && result=0
    [[ $lines[1] == files ]] && _files && result=0
    return result
}

# It is either loaded from $fpath at the first Tab, or sourced.
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _parlor-cli "$@"
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
    compdef _parlor-cli parlor-cli
fi
