import type { SandboxPathError, SandboxUnavailableReason } from "../../engine/protocol";
import { listNames, type ProblemWordings, type Wording } from "../wording";

const LACKS: Record<SandboxUnavailableReason, Wording> = {
  system: [
    "此系统没有 Hermes 可用的沙盒，因此未启动服务器",
    "仅在信任该服务器时才移除 `sandbox`。",
  ],
  bubblewrap: ["沙盒需要 bubblewrap，因此未启动服务器", "请安装系统的 `bubblewrap` 软件包。"],
  remote: ["只有本地程序能在沙盒中运行，因此未连接服务器", "仅在信任该服务器时才移除 `sandbox`。"],
};

const FAULTS: Record<SandboxPathError, string> = {
  relative: "请写完整路径，以 `/`、`~/` 或 `${workspaceFolder}` 开头。",
  missing: "该路径不存在。请创建或更正。",
  protected: "其中有 Hermes 自己的文件或你的密钥。请将其移出列表。",
  redirected: "它经过一个服务器自己能修改的链接。请列出真实路径。",
};

export const trustProblems = {
  tools_withheld: ({ tools }) => [
    `${tools.length} 个工具是新增或已变更的，已被暂扣：${listNames(tools)}`,
    "该服务器的其他工具照常可用。",
  ],
  review_outdated: () => ["服务器再次更改了工具，因此未接受任何内容"],
  sandbox_unavailable: ({ lack }) => LACKS[lack],
  sandbox_failed: () => ["无法建立沙盒，因此未启动服务器", "常见原因见 docs/security.md。"],
  sandbox_path: ({ path, fault }) => [`无法将 \`${path}\` 提供给沙盒`, FAULTS[fault]],
} satisfies Partial<ProblemWordings>;
