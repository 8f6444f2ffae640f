# Usage: zsh complete.zsh LINE
# Prints what LINE becomes with a tab, in a shell that has the completions in ./functions.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D'
zpty -w shell 'keep() { print -r -- $BUFFER > completed; exit }; zle -N keep; bindkey "^T" keep; echo RE""ADY'
zpty -r shell screen '*READY*'
zpty -w -n shell "$1"$'\t\C-t'
zpty -r shell > /dev/null
cat completed
