# shellcheck shell=bash
# Completion for r600cl. Its subcommands and their options come from its own help.

_r600cl_options() {
  "$@" --help 2>/dev/null | sed -n '/^Options:/,/^$/p' | cut -c1-30 | grep -oE -- '(^  |,)--?[A-Za-z][a-z-]*' | tr -d ' ,'
}

_r600cl() {
  local chips='cedar redwood juniper cypress hemlock palm sumo sumo2 barts turks caicos cayman aruba'
  local word=${COMP_WORDS[COMP_CWORD]} subcommand=${COMP_WORDS[1]} choices='' position operands=0
  for ((position = 2; position < COMP_CWORD; position++)); do
    case $subcommand:${COMP_WORDS[position]} in
      *:--chip | profile:--json | profile:--html) ((++position)) ;;
      *:-*) ;;
      *) ((++operands)) ;;
    esac
  done
  # How many operands stand before a command that it runs.
  local before_command=-1
  case $subcommand in
    check | profile) before_command=0 ;;
    shim) before_command=1 ;;
  esac

  if ((COMP_CWORD == 1)); then
    choices="$("$1" --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\).*/\1/p') $(_r600cl_options "$1")"
  elif ((before_command >= 0 && operands > before_command)); then
    : # the command's own words
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --chip ]]; then
    choices=$chips
  elif [[ $word == -* ]]; then
    choices=$(_r600cl_options "$1" "$subcommand")
  elif ((operands < before_command)); then
    choices=$chips
  elif ((operands == before_command && position == COMP_CWORD)); then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _r600cl r600cl
