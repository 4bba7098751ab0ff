import type { toolCosts as english } from "../en/toolCosts";

export const toolCosts: typeof english = {
  chatTools: {
    button: (tokens) => `工具：每次请求约 ${tokens} token`,
    title: "此对话中的工具",
    perRequest: (tokens) => `每次请求约 ${tokens} token`,
    searching: (tokens) => `模型会按需搜索工具。完整列表需要 ${tokens} token。`,
    builtIn: "内置",
    cost: (tools, tokens) => `${tools} 个工具 · ${tokens}`,
    noTools: "暂无工具",
    noServers: "没有已启用的服务器。",
    off: (count) => `已关闭 ${count} 个`,
    thisChatOnly: "服务器（仅限此对话）",
    allOn: "全部开启",
    allOff: "全部关闭",
    manage: "管理服务器…",
  },
  sleep: {
    causes: {
      lazy: "首次调用时启动。工具列表来自上次运行。",
      idle: "已因空闲而停止，下次调用时会重新启动。",
      lifetime: "已达到最长运行时间而停止，下次调用时会重新启动。",
    },
    lazy: "首次调用时启动",
    lazyHint: "模型使用上次运行时的工具列表。调用之前不会运行任何程序。",
    idle: "空闲多久后停止（秒）",
    lifetime: "运行多久后停止（秒）",
    never: "从不",
  },
};
