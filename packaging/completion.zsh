#compdef sample-run sample-report sample-annotate sample-diff sample-export sample-merge sample-machine
# Completion of sample-run and its companions, from what each prints for --usage.
local line
local -a specs
for line in ${(f)"$(_call_program options ${words[1]} --usage)"}; do
	case $line in
	*=) specs+=("*${line}:value:_files") ;;
	*=*) specs+=("*${line%%=*}=:value:(${line#*=})") ;;
	*) specs+=("$line") ;;
	esac
done
if [[ $service == sample-run ]]; then
	_arguments -S -A '-*' $specs '*::command:_normal'
else
	_arguments $specs '*:file:_files'
fi
