// Stands in for an AppImage: the built programs in a folder, started with the variables and the
// working folder that the runtime, AppRun and linuxdeploy's GTK and GStreamer hooks would give.
import assert from "node:assert/strict";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { programFolder } from "./program-folder.mjs";
import { desktopProgram, hermesProgram } from "./programs.mjs";
import { until } from "./waiting.mjs";

const ADDED = {
  APPIMAGE: "$(realpath $0)",
  ARGV0: "$0",
  OWD: "$PWD",
  PATH: "$APPDIR/usr/bin/:$APPDIR/usr/sbin/:$PATH",
  LD_LIBRARY_PATH: "$APPDIR/usr/lib/:$APPDIR/lib64/:$LD_LIBRARY_PATH",
  XDG_DATA_DIRS: "$APPDIR/usr/share/:$APPDIR/usr/share:/usr/share:$XDG_DATA_DIRS",
  PYTHONHOME: "$APPDIR/usr/",
  PYTHONPATH: "$APPDIR/usr/share/pyshared/:$PYTHONPATH",
  PYTHONDONTWRITEBYTECODE: "1",
  PERLLIB: "$APPDIR/usr/share/perl5/:$PERLLIB",
  QT_PLUGIN_PATH: "$APPDIR/usr/lib/qt5/plugins/:$QT_PLUGIN_PATH",
  GST_PLUGIN_SYSTEM_PATH: "$APPDIR/usr/lib/gstreamer:$QT_PLUGIN_PATH",
  GST_PLUGIN_PATH_1_0: "$APPDIR/usr/lib/gstreamer-1.0",
  GST_REGISTRY_REUSE_PLUGIN_SCANNER: "no",
  GSETTINGS_SCHEMA_DIR: "$APPDIR/usr/share/glib-2.0/schemas/:$APPDIR//usr/share/glib-2.0/schemas",
  GI_TYPELIB_PATH: "$APPDIR//usr/lib/girepository-1.0",
  GIO_MODULE_DIR: "$APPDIR//usr/lib/gio/modules",
  GIO_EXTRA_MODULES: "$APPDIR/usr/lib/gio/modules",
  GDK_PIXBUF_MODULE_FILE: "$APPDIR//usr/lib/gdk-pixbuf-2.0/2.10.0/loaders.cache",
  GTK_DATA_PREFIX: "$APPDIR",
  GTK_EXE_PREFIX: "$APPDIR//usr",
  GTK_PATH: "$APPDIR//usr/lib/gtk-3.0",
  GTK_IM_MODULE_FILE: "$APPDIR//usr/lib/gtk-3.0/3.0.0/immodules.cache",
  GTK_THEME: "Adwaita:light",
};

/** What the user had set before. */
export const USER_ENV = {
  LD_LIBRARY_PATH: "/opt/cuda/lib",
  PYTHONPATH: "/opt/mine/python:/opt/other",
  QT_PLUGIN_PATH: "/opt/qt",
  XDG_DATA_DIRS: "/opt/flatpak/share:/usr/share",
};

export function appImage(home) {
  const { root: mount, place } = programFolder(home);
  for (const program of [hermesProgram, desktopProgram]) place(program, "usr/bin");
  writeFileSync(join(mount, "AppRun"), "");
  const program = (name, ...lines) => {
    chmodSync(home.write(name, ["#!/bin/sh", ...lines, ""].join("\n")), 0o755);
    return home.path(name);
  };
  // A real one holds these too, and they are not the ones to use.
  for (const name of ["xdg-open", "xdg-mime"]) {
    writeFileSync(join(mount, "usr/bin", name), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  }
  const file = program(
    "Hermes.AppImage",
    `echo "$*" >> ${home.path("launches")}`,
    `export APPDIR=${mount}`,
    `export ${Object.entries(ADDED)
      .map(([name, value]) => `${name}="${value}"`)
      .join(" ")}`,
    'cd "$APPDIR/usr" && exec hermes-desktop "$@"',
  );

  return {
    file,
    mount,
    /** A program that notes its environment and folder, and then runs the line `next`. */
    witness: (name, next = "") =>
      program(name, `env -0 > "$0.part" && mv "$0.part" "$0.env"`, next),
    /** Checks what a witness saw. It must have got the variables in `own` as the user set them. */
    async sawNoBundle(name, own = Object.keys(USER_ENV)) {
      await until(`${name} has run`, () => existsSync(home.path(`${name}.env`)));
      const lines = home.read(`${name}.env`).split("\0");
      const seen = Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2)));
      const leaks = lines.filter((line) => line.includes(mount));
      assert.deepEqual(leaks, [], name);
      const lost = home.env.PATH.split(":").filter((it) => !seen.PATH.split(":").includes(it));
      assert.deepEqual(lost, [], name);
      for (const variable of Object.keys(ADDED).filter((it) => it !== "PATH")) {
        const expected = own.includes(variable) ? USER_ENV[variable] : undefined;
        assert.equal(seen[variable], expected, `${variable} of ${name}`);
      }
      return seen;
    },
  };
}
