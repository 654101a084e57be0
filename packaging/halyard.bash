# shellcheck shell=bash
# Completion for halyard. Commands, options and their choices come from the program's own --help.

# The options in a command's help, with both forms of each switch.
_halyard_options() {
    grep '^  -' | sed -E 's/^  (-[^ ]+) [^-].*/\1/; s/-\[no\]([^ ]+)/-\1 -no\1/'
}

_halyard() {
    local halyard=${1/#\~/$HOME} word=$2 previous=$3 words help

    if [ "$COMP_CWORD" = 1 ]; then
        words="--help --version $("$halyard" --help 2> /dev/null | sed -nE 's/^  ([a-z-]+) .*/\1/p')"
    elif [ "$previous" = -device ]; then
        words="cpu cuda opencl"
    else
        help=$("$halyard" "${COMP_WORDS[1]}" --help 2> /dev/null)
        if [[ $word == -* ]]; then
            words="--help $(_halyard_options <<< "$help")"
        else
            words=$(awk -v option="$previous" '$1 == option && $2 ~ /\|/ {print $2}' <<< "$help")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words//|/ }" -- "$word")
}

# With no match, the shell completes file names.
complete -o default -F _halyard halyard
