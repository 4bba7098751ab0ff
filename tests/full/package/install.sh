# Installs $1/hermes.deb and tests it, with $2 and the rest of the build hidden. Run it as root in a
# mount namespace of its own: what dpkg writes goes to memory, and the machine stays as it was.
set -eu
[ "$(readlink /proc/self/ns/mnt)" != "$(readlink /proc/$PPID/ns/mnt)" ]

layers=$1/layers
mkdir "$layers"
mount -t tmpfs layers "$layers"
for folder in etc usr var; do
  mkdir "$layers/$folder" "$layers/$folder-work"
  mount -t overlay overlay "/$folder" \
    -o "lowerdir=/$folder,upperdir=$layers/$folder,workdir=$layers/$folder-work"
done
for folder in "$2" ui/dist optional-mcps; do mount -t tmpfs hidden "$folder"; done

dpkg --install "$1/hermes.deb"

# The tests look for the programs in the target folder's `debug`.
ln -s /usr/bin "$layers/debug"
export CARGO_TARGET_DIR="$layers" DEB="$1/hermes.deb"
for file in command/main-job.test window/main-job.test full/package/installed; do
  xvfb-run -a dbus-run-session -- node --test --test-reporter=spec "tests/$file.mjs"
done
