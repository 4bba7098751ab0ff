//! The menus' words. They are here and not in the page, so that the bar is up before the page is.

use hermes_protocol::Language;

/// In English, Chinese and Japanese.
pub type Words = [&'static str; 3];

pub const FILE: Words = ["File", "文件", "ファイル"];
pub const NEW_CHAT: Words = ["New Chat", "新对话", "新しいチャット"];
pub const SEARCH: Words = ["Search Chats…", "搜索对话…", "チャットを検索…"];
pub const SETTINGS: Words = ["Settings", "设置", "設定"];
pub const QUIT: Words = ["Quit Hermes", "退出 Hermes", "Hermes を終了"];

pub const EDIT: Words = ["Edit", "编辑", "編集"];
pub const UNDO: Words = ["Undo", "撤销", "元に戻す"];
pub const REDO: Words = ["Redo", "重做", "やり直す"];
pub const CUT: Words = ["Cut", "剪切", "切り取り"];
pub const COPY: Words = ["Copy", "复制", "コピー"];
pub const PASTE: Words = ["Paste", "粘贴", "貼り付け"];
pub const SELECT_ALL: Words = ["Select All", "全选", "すべて選択"];

pub const VIEW: Words = ["View", "视图", "表示"];
pub const ZOOM_IN: Words = ["Zoom In", "放大", "拡大"];
pub const ZOOM_OUT: Words = ["Zoom Out", "缩小", "縮小"];
pub const ACTUAL_SIZE: Words = ["Actual Size", "实际大小", "実際のサイズ"];
pub const FULL_SCREEN: Words = ["Full Screen", "全屏", "フルスクリーン"];

pub const HELP: Words = ["Help", "帮助", "ヘルプ"];
pub const ABOUT: Words = ["About Hermes", "关于 Hermes", "Hermes について"];
pub const DESCRIPTION: Words = [
    "A desktop AI agent and MCP host",
    "桌面 AI 智能体与 MCP 主机",
    "デスクトップ AI エージェント兼 MCP ホスト",
];
pub const KEYS: Words = ["Keys and Commands", "按键与命令", "キーとコマンド"];
pub const KEYS_EXPLAINED: Words = [
    "Enter sends a message, and Shift+Enter breaks the line.\n\
     Esc closes a popup, or else stops the reply.\n\
     Type / in the message box to list the commands.\n\n\
     Each menu item shows its own shortcut.",
    "Enter 发送消息，Shift+Enter 换行。\n\
     Esc 关闭弹窗；没有弹窗时停止回复。\n\
     在消息框中输入 / 可列出命令。\n\n\
     各菜单项旁标有其快捷键。",
    "Enter で送信、Shift+Enter で改行します。\n\
     Esc でポップアップを閉じます。なければ返信を止めます。\n\
     メッセージ欄に / と入力すると、コマンドの一覧が出ます。\n\n\
     ショートカットは各メニュー項目の横にあります。",
];

// Only macOS has these.
pub const SERVICES: Words = ["Services", "服务", "サービス"];
pub const HIDE: Words = ["Hide Hermes", "隐藏 Hermes", "Hermes を非表示"];
pub const HIDE_OTHERS: Words = ["Hide Others", "隐藏其他", "ほかを非表示"];
pub const WINDOW: Words = ["Window", "窗口", "ウインドウ"];
pub const MINIMIZE: Words = ["Minimize", "最小化", "しまう"];
pub const CLOSE: Words = ["Close Window", "关闭窗口", "ウインドウを閉じる"];

pub fn say(language: Language, [en, zh, ja]: Words) -> &'static str {
    match language {
        Language::En => en,
        Language::Zh => zh,
        Language::Ja => ja,
    }
}

/// A menu's name. Alt and its English initial open it in every language, except on macOS.
pub fn title(language: Language, words: Words) -> String {
    let name = say(language, words);
    match language {
        _ if cfg!(target_os = "macos") => name.to_owned(),
        Language::En => format!("&{name}"),
        Language::Zh | Language::Ja => format!("{name}(&{})", &words[0][..1]),
    }
}
