# Completes parlor-cli in fish. The program itself says what may come next.

function __parlor_cli_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    type --query $program; or return
    set -l current (string unescape -- "$typed")
    set -l lines ($program __complete $words "$current" 2>/dev/null)
    set -l option (string match --regex -- '^--[^=]*=' "$typed")

    string join \n -- "$option"$lines[2..]
    # After the colon in a model's name, fish would start on a new path.
    string match --quiet -- '*:*' "$typed"; and string match --quiet -- "$current*" "$option"$lines[2..]; and return
    if test "$lines[1]" = files
        # A command without completions gets fish's own for files.
        complete --do-complete "__parlor_cli_files $typed"
    end
end

complete --command parlor-cli --no-files --arguments '(__parlor_cli_complete)'
