# Bash completion for graphferry and graphferry-translate. The words come from their --help.
# shellcheck shell=bash

_graphferry() {
  local program=${1/#\~/$HOME} word=$2 command=() section=Options:
  if [[ $program != *-translate ]]; then
    if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != help ]]; then
      command=("${COMP_WORDS[1]}")
    elif [[ $word != -* ]]; then
      section=Commands:
    fi
  fi
  COMPREPLY=()
  [[ $word == -* || $section == Commands: ]] || return 0 # Bash then offers file names.

  local line heading name
  while IFS= read -r line; do
    [[ $line == [A-Z]* ]] && heading=$line
    [[ $heading == "$section" && $line == '  '[^\ ]* ]] || continue
    read -r name _ <<<"$line"
    [[ $word == -[^-]* && $name == --* ]] && name=${name#-} # One dash serves as well as two.
    [[ $name == "$word"* ]] && COMPREPLY+=("$name")
  done <<<"$("$program" "${command[@]}" --help 2>/dev/null)"
  return 0
}

complete -o default -o bashdefault -F _graphferry graphferry graphferry-translate tfg-translate
