//! The menus' labels. They are here and not in the page, so that the bar is up before the page is.

use hermes_protocol::Language;

/// In English, Chinese and Japanese.
pub type Label = [&'static str; 3];

pub const FILE: Label = ["File", "文件", "ファイル"];
pub const NEW_CHAT: Label = ["New Chat", "新对话", "新しいチャット"];
pub const SEARCH: Label = ["Search…", "搜索…", "検索…"];
pub const SETTINGS: Label = ["Settings", "设置", "設定"];
pub const QUIT: Label = ["Quit Hermes", "退出 Hermes", "Hermes を終了"];

pub const EDIT: Label = ["Edit", "编辑", "編集"];
pub const UNDO: Label = ["Undo", "撤销", "元に戻す"];
pub const REDO: Label = ["Redo", "重做", "やり直す"];
pub const CUT: Label = ["Cut", "剪切", "切り取り"];
pub const COPY: Label = ["Copy", "复制", "コピー"];
pub const PASTE: Label = ["Paste", "粘贴", "貼り付け"];
pub const SELECT_ALL: Label = ["Select All", "全选", "すべて選択"];
pub const FIND: Label = ["Find in Chat…", "在对话中查找…", "チャット内を検索…"];

pub const VIEW: Label = ["View", "视图", "表示"];
pub const ZOOM_IN: Label = ["Zoom In", "放大", "拡大"];
pub const ZOOM_OUT: Label = ["Zoom Out", "缩小", "縮小"];
pub const ACTUAL_SIZE: Label = ["Actual Size", "实际大小", "実際のサイズ"];
pub const SIDEBAR: Label =
    ["Show or Hide Sidebar", "显示或隐藏侧边栏", "サイドバーの表示を切り替え"];
pub const NEXT_CHAT: Label = ["Next Chat", "下一个对话", "次のチャット"];
pub const PREVIOUS_CHAT: Label = ["Previous Chat", "上一个对话", "前のチャット"];
pub const FULL_SCREEN: Label = ["Full Screen", "全屏", "フルスクリーン"];

pub const HELP: Label = ["Help", "帮助", "ヘルプ"];
pub const COPY_DIAGNOSTICS: Label = ["Copy Diagnostics", "复制诊断信息", "診断情報をコピー"];
pub const COPIED: Label = ["Diagnostics Copied", "已复制诊断信息", "診断情報をコピーしました"];
pub const COPIED_EXPLAINED: Label = [
    "Paste them into a bug report. Secrets are masked, but read the text before you share it.",
    "可将其粘贴到问题报告中。密钥已遮盖，但分享前请先通读一遍。",
    "不具合の報告に貼り付けてください。シークレットは伏せてありますが、共有する前に内容を確認してください。",
];
pub const NOT_COPIED: Label =
    ["Diagnostics Not Copied", "未能复制诊断信息", "診断情報をコピーできませんでした"];
pub const CHECK_FOR_UPDATES: Label = ["Check for Updates…", "检查更新…", "更新を確認…"];
pub const ABOUT: Label = ["About Hermes", "关于 Hermes", "Hermes について"];
pub const DESCRIPTION: Label = [
    "A desktop AI agent and MCP host",
    "桌面 AI 智能体与 MCP 主机",
    "デスクトップ AI エージェント兼 MCP ホスト",
];
pub const KEYS: Label = ["Keys and Commands", "按键与命令", "キーとコマンド"];
pub const KEYS_EXPLAINED: Label = [
    "Enter sends a message, and Shift+Enter breaks the line.\n\
     During a reply, Ctrl+Enter (⌘ on a Mac) sends at the next step.\n\
     ↑ in an empty message box edits your last message.\n\
     Ctrl+Shift+Enter allows a call once, and Ctrl+Shift+Backspace denies it.\n\
     Esc closes a popup, or else stops the reply.\n\
     Type / in the message box to list the commands.\n\n\
     Each menu item shows its own shortcut.",
    "Enter 发送消息，Shift+Enter 换行。\n\
     回复期间，Ctrl+Enter（Mac 上为 ⌘）会在下一步发送。\n\
     消息框为空时，按 ↑ 可编辑你的上一条消息。\n\
     Ctrl+Shift+Enter 允许一次调用，Ctrl+Shift+Backspace 拒绝。\n\
     Esc 关闭弹窗；没有弹窗时停止回复。\n\
     在消息框中输入 / 可列出命令。\n\n\
     各菜单项旁标有其快捷键。",
    "Enter で送信、Shift+Enter で改行します。\n\
     返信中は Ctrl+Enter（Mac では ⌘）で次のステップに送ります。\n\
     メッセージ欄が空のとき、↑ で直前のメッセージを編集します。\n\
     Ctrl+Shift+Enter で呼び出しを 1 回許可し、Ctrl+Shift+Backspace で拒否します。\n\
     Esc でポップアップを閉じます。なければ返信を止めます。\n\
     メッセージ欄に / と入力すると、コマンドの一覧が出ます。\n\n\
     ショートカットは各メニュー項目の横にあります。",
];

// Only macOS has these.
pub const SERVICES: Label = ["Services", "服务", "サービス"];
pub const HIDE: Label = ["Hide Hermes", "隐藏 Hermes", "Hermes を非表示"];
pub const HIDE_OTHERS: Label = ["Hide Others", "隐藏其他", "ほかを非表示"];
pub const WINDOW: Label = ["Window", "窗口", "ウインドウ"];
pub const MINIMIZE: Label = ["Minimize", "最小化", "しまう"];
pub const CLOSE: Label = ["Close Window", "关闭窗口", "ウインドウを閉じる"];

pub fn translate(language: Language, [en, zh, ja]: Label) -> &'static str {
    match language {
        Language::En => en,
        Language::Zh => zh,
        Language::Ja => ja,
    }
}

/// A menu's name. Alt and its English initial open it in every language, except on macOS.
pub fn title(language: Language, label: Label) -> String {
    let name = translate(language, label);
    match language {
        _ if cfg!(target_os = "macos") => name.to_owned(),
        Language::En => format!("&{name}"),
        Language::Zh | Language::Ja => format!("{name}(&{})", &label[0][..1]),
    }
}
