# Runs a job's `hermes_run` inside a sandbox, so that nothing which it exports acts outside.
# Given: HERMES_JOB, hermes_sh, hermes_counts_left, and the function hermes_run.
hermes_dir= hermes_note=:
hermes_exec() { exec "$@"; }
# This shell's message about a killed command is not part of the output.
exec 2>/dev/null
(hermes_run)
hermes_code=$?
# Where it sees only its own processes, this finds those that the command has left running.
if [ -z "$hermes_counts_left" ]; then
  echo unknown >"$HERMES_JOB.left"
elif kill -0 -1 2>/dev/null; then
  echo some >"$HERMES_JOB.left"
fi
exit "$hermes_code"
