# Bash completion for filterlab. Every word comes from the program's own help and list.

# The first column of the table that `filterlab list` prints under this heading.
_filterlab_listed() {
    "$1" list 2>/dev/null | awk -v heading="$2" '!NF { on = 0 } on { print $1 } $1 == heading { on = 1 }'
}

_filterlab() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} words='' before=''
    # Bash splits --option=value into three words.
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words=$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
    elif [[ $word == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p')
    else
        # An operand is known by its name in the usage line, as a value is by its option's.
        if [[ $previous == "$command" ]]; then
            previous=$("$program" "$command" --help 2>/dev/null | awk 'NR == 2 { print $4 }')
        fi
        case $previous in
        --filter | --filters | FILTER*) words=$(_filterlab_listed "$program" variant) ;;
        --dataset | DATASET) words=$(_filterlab_listed "$program" dataset) ;;
        '[LESSON]') words=$("$program" lesson 2>/dev/null | awk 'NR > 1 { print $1 }') ;;
        '[WORKLOAD]') words=$("$program" replay 2>/dev/null | awk 'NR > 1 { print $1 }') ;;
        esac
        before=${word%"${word##*,}"}
    fi
    mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "${word#"$before"}" || :)
}

complete -o default -F _filterlab filterlab
