# shellcheck shell=bash
# Completion of sample-run and its companions, from what each prints for --usage.
_sample_run() {
	local word=${COMP_WORDS[COMP_CWORD]} line i option=
	local -A choices=() # of the options that take a value
	local names=()
	while read -r line; do
		names+=("${line%%=*}")
		[[ $line != *=* ]] || choices[${line%%=*}]=${line#*=}
	done < <("${1/#\~/$HOME}" --usage 2>/dev/null)

	for ((i = 1; i <= COMP_CWORD; i++)); do
		line=${COMP_WORDS[i]}
		if [[ $line == = && $option ]]; then
			((i < COMP_CWORD)) || word=
		elif [[ $1 == *sample-run && ! $option && $line != -* ]]; then
			# The user's command begins here.
			if declare -F _command_offset >/dev/null; then _command_offset "$i"; fi
			return
		elif ((i < COMP_CWORD)); then
			if [[ ! $option && $line && ${choices[$line]+set} ]]; then option=$line; else option=; fi
		fi
	done
	if [[ $option ]]; then
		mapfile -t COMPREPLY < <(compgen -W "${choices[$option]}" -- "$word")
	elif [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "${names[*]}" -- "$word")
	fi
}
complete -o default -F _sample_run sample-{run,report,annotate,diff,export,merge,machine}
