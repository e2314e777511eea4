# bash completion for rtslab. Commands and options come from --help; everything else completes as a file name.
_rtslab()
{
    local rtslab=$1 word=$2 typed="${COMP_WORDS[*]:1:COMP_CWORD-1}" choices= command
    while read -r command; do
        if [[ "$typed " == "$command "* ]]; then
            [[ $word == -* ]] && choices=$("$rtslab" $command --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
            break
        elif [[ -z $typed ]]; then
            choices+=" ${command%% *}"
        elif [[ $command == "$typed "* ]]; then
            choices+=" ${command#* }"
        fi
    done < <("$rtslab" --help | sed -n 's/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p')
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}
complete -o default -F _rtslab rtslab
