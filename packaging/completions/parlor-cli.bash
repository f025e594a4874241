# shellcheck shell=bash
# Completes parlor-cli in bash. The program itself says what may come next.

# Sets `words` to the line up to the cursor, without its quoting. COMP_WORDS would not do: it is also split at the colon
# of a model's name. Readline does replace only what follows such a character, so `kept` is the length before that.
_parlor_cli_split() {
    local line=${COMP_LINE:0:COMP_POINT} word='' quote='' before_quote=0 letter at
    for ((at = 0; at < ${#line}; at++)); do
        letter=${line:at:1}
        if [[ $letter == "\\" && $quote != "'" ]]; then
            at=$((at + 1))
            word+=${line:at:1}
        elif [[ $letter == "$quote" ]]; then
            quote='' kept=$before_quote
        elif [[ $quote ]]; then
            word+=$letter
        elif [[ $letter == [\"\'] ]]; then
            quote=$letter before_quote=$kept kept=${#word}
        elif [[ $letter != [[:space:]] ]]; then
            word+=$letter
            [[ $letter == [:=] && $COMP_WORDBREAKS == *"$letter"* ]] && kept=${#word}
        elif [[ $word || ${line:at-1:1} != [[:space:]] ]]; then
            words+=("$word")
            word='' kept=0
        fi
    done
    words+=("$word")
}

_parlor_cli_files() (
    set +f
    shopt -s nullglob
    shopt -u failglob
    for file in "${1/#\~\//"$HOME"/}"*; do
        [[ $1 == \~/* ]] && file=\~${file#"$HOME"}
        printf '%s\n' "$file"
    done
)

_parlor_cli() {
    local words=() kept=0 lines option='' match
    _parlor_cli_split
    [[ ${words[-1]} == --*=* ]] && option=${words[-1]%%=*}=
    local value=${words[-1]#"$option"}
    if [[ $3 == *[\<\>] ]]; then
        lines=(files)
    else
        mapfile -t lines < <("${words[0]/#\~\//"$HOME"/}" __complete "${words[@]:1}" 2>/dev/null)
    fi

    COMPREPLY=()
    for match in "${lines[@]:1}"; do
        match=$option${match%%$'\t'*}
        [[ $match == "$option$value"* ]] && COMPREPLY+=("${match:kept}")
    done
    # This has readline quote what it inserts. But in a list (type 63), it would hide the OWNER/ of a model's name.
    ((COMP_TYPE == 63 && ${#COMPREPLY[@]} > 0)) || compopt -o filenames
    if [[ ${lines[0]-} == files ]]; then
        while IFS= read -r match; do
            match=$option$match
            COMPREPLY+=("${match:kept}")
        done < <(_parlor_cli_files "$value")
    fi
}

complete -F _parlor_cli parlor-cli
