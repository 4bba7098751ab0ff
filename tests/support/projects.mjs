import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";

/** The variables with which `cargo` works although HOME is a scratch folder. */
export const RUST_ENV = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
};

const FILES = {
  ".gitignore": "target/\nnode_modules/\n.venv/\n__pycache__/\n/build/\n.env\n",
  "Cargo.toml": '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n\n[workspace]\n',
  "src/lib.rs":
    "// TODO: more\npub fn add(a: u8, b: u8) -> u8 {\n    a + b\n}\n\n#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n",
  "src/main.rs": 'fn main() {\n    println!("{}", demo::add(1, 2));\n}\n',
  "package.json": JSON.stringify({
    name: "demo",
    version: "1.0.0",
    scripts: {
      test: "node --test web/add.test.js",
      build: "node web/index.js",
      lint: "node --check web/index.js",
    },
  }),
  "web/index.js": "const old_name = 3;\nconsole.log(old_name);\n",
  "web/add.test.js": 'require("node:test")("adds", () => require("assert").equal(1 + 2, 3));\n',
  "app/main.py": "def add(a, b):\n    return a + b\n\n\nold_name = add(1, 2)\n",
  "app/test_main.py":
    "import unittest, main\n\n\nclass Add(unittest.TestCase):\n    def test(self):\n        self.assertEqual(main.add(1, 2), 3)\n",
  "native/hello.c": '#include <stdio.h>\nint main(void) { puts("hello"); }\n',
  Makefile:
    "build/hello: native/hello.c\n\tmkdir -p build && cc -o $@ $<\ntest: build/hello\n\tbuild/hello\ninstall:\n\tcp build/hello /usr/bin\n",
  "scripts/check.sh": "#!/bin/sh\necho checked\n",
  "config.example.json": "{}\n",
  "data/sales.csv": "shop,total\na,1\nb,2\n",
  "data/a.txt": "1\n2\n",
  "data/b.txt": "2\n1\n",
  "logs/app.log": "started\n",
};

/** Fills `project` in a scratch home with a git repository that has Rust, Node, Python and C. */
export function writeProject(home) {
  home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  const git = (...args) => execFileSync("git", args, { cwd: home.path("project"), env: home.env });
  for (const [name, content] of Object.entries(FILES)) home.write(`project/${name}`, content);
  git("init", "--quiet", "--initial-branch=main");
  git("commit", "--quiet", "--allow-empty", "--message", "Begin");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Add the demo");
  return git;
}
