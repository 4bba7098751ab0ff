# Runs for as long as a machine is in use. It ends jobs and hands passwords to sudo as its input tells
# it to. That input closes however Hermes dies, and then it ends every job.
# Given: mark, folder, makes_folder, serves_sudo, sudo_script, askpass_script.
trap '' HUP INT TERM PIPE
# The user's PATH may lead into a folder that a confined command can write.
PATH=/usr/bin:/bin:$PATH
# Out of reach of Hermes' own watchdog, whose one second may be too short on a busy machine.
if [ "$0" != hermes-keeper ] && command -v setsid >/dev/null; then
  setsid sh -c "$(printf %b "$hermes_line")" hermes-keeper
  exit
fi
unset CDPATH
[ -z "$makes_folder" ] || mkdir -p -- "$folder"
cd -- "$folder" || exit
dir=$(mktemp -d "${TMPDIR:-/tmp}/.hermes-XXXXXX") || exit

# Each leader's group, and where /proc tells, the rest of its session: `timeout` leaves the group.
signal() {
  name=$1
  for leader in $2; do
    case $leader in *[!0-9]* | 0* | 1) continue ;; esac
    kill "-$name" "-$leader"
    for stat in /proc/[0-9]*/stat; do
      read -r line <"$stat" || continue
      set -- ${line##*) }
      [ "$4" != "$leader" ] || [ "$3" = "$leader" ] || kill "-$name" "${line%% *}"
    done
  done
}

end() {
  [ -n "$1" ] || return
  signal TERM "$1"
  sleep 0.5 || sleep 1
  signal KILL "$1"
}

if [ -n "$serves_sudo" ] && mkdir "$dir/bin" && mkfifo "$dir/asks"; then
  printf %s "$sudo_script" >"$dir/bin/sudo"
  printf %s "$askpass_script" >"$dir/askpass"
  chmod 700 "$dir/bin/sudo" "$dir/askpass"
  exec 3<>"$dir/asks"
  cat <&3 &
  relay=$!
fi
exec 2>/dev/null
printf '\n%s\n%s\n%s\n' "$mark" "$dir" "$(pwd -P)"

while IFS= read -r order; do
  subject=${order#* }
  case $order in
    'end '*)
      # A job notes its group and then looks for this file, so one of us always sees the other.
      true >"$dir/$subject.stop"
      end "$(cat "$dir/$subject.groups")" &
      ;;
    'answer '*)
      pipe=$dir/${subject%% *}.answer
      [ ! -p "$pipe" ] || printf '%s\n' "${subject#* }" 1<>"$pipe"
      ;;
  esac
done

[ -z "$relay" ] || kill -KILL "$relay"
mv "$dir" "$dir.closed"
groups=$(cat "$dir.closed"/*.groups)
rm -rf "$dir.closed"
end "$groups"
wait
