# Runs one job in a session of its own. The job's output stands between two marks on stdout, and
# the report between marks on stderr, so nothing that the job leaves running can delay either.
# Given: hermes_mark, hermes_dir, hermes_folder, HERMES_JOB, and the function hermes_run.
unset CDPATH BASH_ENV
# The user's PATH may lead into a folder that a confined command can write.
hermes_path=$PATH
PATH=/usr/bin:/bin:$PATH

hermes_report() {
  printf '%s%s%s' "$hermes_mark" "$1" "$hermes_mark"
  head -c 1000000 "$HERMES_JOB.first"
  printf %s "$hermes_mark"
  head -c 1000000 "$HERMES_JOB.second"
  rm -f "$HERMES_JOB.first" "$HERMES_JOB.second" "$HERMES_JOB.code" "$HERMES_JOB.left" \
    "$HERMES_JOB.filter"
  printf %s "$hermes_mark"
} >&2 2>/dev/null

hermes_refuse() {
  printf %s "$hermes_mark$hermes_mark"
  hermes_report "$1"
  exit
}

hermes_is_left() {
  for hermes_group in $hermes_groups; do
    ! kill -0 "-$hermes_group" || return 0
  done
  return 1
} 2>/dev/null

hermes_sh=$(command -v sh)
hermes_setsid=$(command -v setsid)
hermes_perl=$(command -v perl)
hermes_note='echo $$ >>"$HERMES_JOB.groups" && [ ! -e "$HERMES_JOB.stop" ] || exit'

# Replaces the calling subshell. Without a session of its own, a job could use Hermes' terminal.
hermes_exec() {
  set -- "$hermes_sh" -c "$hermes_note"'; exec "$@"' sh "$@"
  [ -z "$hermes_setsid" ] || exec "$hermes_setsid" "$@"
  [ -z "$hermes_perl" ] || exec "$hermes_perl" -MPOSIX -e 'setsid; exec @ARGV' "$@"
  exec "$@"
}

[ -d "$hermes_dir" ] || hermes_refuse lost
cd -P -- "$hermes_folder" 2>/dev/null || hermes_refuse no-folder
export HERMES_JOB
printf %s "$hermes_mark"
(PATH=$hermes_path && hermes_run)
hermes_code=$?
[ ! -s "$HERMES_JOB.code" ] || read -r hermes_code <"$HERMES_JOB.code"
printf %s "$hermes_mark"

hermes_groups=$(cat "$HERMES_JOB.groups" 2>/dev/null)
# A sandbox's first process outlives the command by a moment, so the command tells what it has left.
if [ -e "$HERMES_JOB.left" ] && [ ! -s "$HERMES_JOB.left" ]; then
  kill -KILL "-$hermes_groups" 2>/dev/null
  hermes_groups=
fi
if hermes_is_left; then
  hermes_report "left $hermes_code"
  # The supervisor must not signal a group once its number is free again.
  hermes_rounds=0
  while hermes_is_left; do
    [ $((hermes_rounds += 1)) -lt 20 ] && sleep 0.1 2>/dev/null || sleep 1
  done
  rm -f "$HERMES_JOB.groups"
else
  rm -f "$HERMES_JOB.groups"
  hermes_report "done $hermes_code"
fi
