use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use hermes_protocol::{ApiMode, Effort};

/// Hermes, an AI agent and MCP host. With no command, it starts a chat.
#[derive(Parser)]
#[command(name = "hermes", version)]
pub struct Arguments {
    /// Use a profile, which is a home folder of its own
    #[arg(short, long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
    #[command(flatten)]
    pub opening: Opening,
    /// Skip approvals. A call that would pass a spend limit still asks
    #[arg(long, global = true)]
    pub yolo: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Chat with the model
    Chat(ChatArguments),
    /// Manage MCP servers; with no command, in a picker
    Mcp {
        #[command(subcommand)]
        command: Option<McpCommand>,
    },
    /// Switch the built-in toolsets; with no command, in a picker
    Tools(crate::tools::Arguments),
    /// List, search, export and delete saved chats
    Sessions(crate::sessions::Arguments),
    /// Check the config, the model, the keychain and the servers
    Doctor(crate::doctor::Arguments),
    /// Show what paid tools and the model have cost
    Budget(crate::budget::Arguments),
    /// Run Hermes with no window, for jobs, webhooks and chat apps
    Gateway {
        #[command(subcommand)]
        command: crate::gateway::Command,
    },
    /// Manage the jobs that the gateway runs on a schedule
    Cron {
        #[command(subcommand)]
        command: crate::cron::Command,
    },
    /// Read or change config.yaml
    Config {
        #[command(subcommand)]
        command: ConfigCommand,
    },
    /// Choose a provider and a model
    Setup(SetupArguments),
    /// Sign in to a provider, such as GitHub or Google, for the servers that use its token
    Auth(crate::auth::Arguments),
    /// Bring servers, skills and instructions over from another program
    ImportAgent(crate::import::Arguments),
    /// Upgrade Hermes in the way that it was installed
    Update(crate::update::Arguments),
    /// Print the script with which a shell completes this command
    Completions { shell: clap_complete::Shell },
}

// These may stand before `chat` or after it.
#[derive(Args, Default)]
pub struct Opening {
    /// Continue the latest chat
    #[arg(short = 'c', long = "continue")]
    pub latest: bool,
    /// Continue the chat with this id, or this in its title
    #[arg(short, long, value_name = "ID|TITLE", conflicts_with = "latest")]
    pub resume: Option<String>,
    /// Chat on the full screen
    #[arg(long)]
    pub tui: bool,
}

impl Opening {
    pub fn or(self, other: Self) -> Self {
        Self {
            latest: self.latest || other.latest,
            resume: self.resume.or(other.resume),
            tui: self.tui || other.tui,
        }
    }
}

#[derive(Args, Default)]
pub struct ChatArguments {
    /// Run one turn: the answer goes to stdout, the rest to stderr
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub query: Option<String>,
    #[command(flatten)]
    pub opening: Opening,
    /// The model for this chat
    #[arg(short, long, value_name = "ID")]
    pub model: Option<String>,
    /// The provider of that model
    #[arg(long, value_name = "ID", requires = "model")]
    pub provider: Option<String>,
    /// The reasoning effort for this chat
    #[arg(long)]
    pub effort: Option<EffortName>,
    /// The working folder for this chat
    #[arg(long, value_name = "PATH")]
    pub folder: Option<String>,
    /// A file to send with the first message; repeat it for more
    #[arg(short, long, value_name = "FILE")]
    pub attach: Vec<String>,
}

#[derive(Subcommand)]
pub enum McpCommand {
    /// List the servers in the config, without starting them
    #[command(visible_alias = "ls")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the servers that can be installed, beside your own
    Catalog {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Install a server from the catalog, or from an install link
    Install(InstallArguments),
    /// Add a server
    #[command(override_usage = "hermes mcp add <NAME> [OPTIONS] -- <PROGRAM> [ARGS]...\n       \
        hermes mcp add <NAME> [OPTIONS] --url <URL>\n       \
        hermes mcp add <NAME> --entry <TEXT>")]
    #[command(after_help = "Examples:\n  \
        hermes mcp add files -- npx -y @modelcontextprotocol/server-filesystem ~/projects\n  \
        hermes mcp add docs --url https://example.com/mcp --header 'Authorization: Bearer KEY'")]
    Add(Box<AddArguments>),
    /// Connect to a server and list its tools
    Test {
        name: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Choose which of a server's tools are on; with no flag, from a checklist
    Configure(ConfigureArguments),
    /// See how a pinned server's tools have changed, and accept that
    Review(ReviewArguments),
    /// Show what a server is given; with a flag, give it less
    Trust {
        name: String,
        /// Withhold a tool that changes or appears, until it is reviewed
        #[arg(long)]
        pin: bool,
        /// Untrusted, pinned, and no use of the model
        #[arg(long)]
        cautious: bool,
    },
    /// Call one tool, and print its result
    Call(CallArguments),
    /// Be an MCP server on stdin and stdout, for other programs
    Serve(crate::serve::Arguments),
    /// Sign in to a remote server with OAuth
    Login { name: String },
    /// Sign out, and erase the server's token
    Logout { name: String },
    /// Switch a server on
    Enable { name: String },
    /// Switch a server off
    Disable { name: String },
    /// Remove a server from the config
    #[command(visible_alias = "rm")]
    Remove {
        name: String,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("how").required(true).args(["command", "url", "entry", "words"])))]
pub struct AddArguments {
    /// What to call it; its tools become mcp__NAME__TOOL
    pub name: String,
    /// The program to start
    #[arg(long, value_name = "PROGRAM")]
    pub command: Option<String>,
    /// Its arguments: everything after this flag
    #[arg(long, num_args = 1.., allow_hyphen_values = true, requires = "command")]
    pub args: Vec<String>,
    /// The address of a remote server
    #[arg(long)]
    pub url: Option<String>,
    /// The whole entry, as JSON or YAML
    #[arg(long, value_name = "TEXT")]
    #[arg(conflicts_with_all = ["env", "header", "cwd", "timeout", "connect_timeout", "untrusted"])]
    pub entry: Option<String>,
    /// A variable for the program; a secret goes to .env
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable, conflicts_with = "url")]
    pub env: Vec<(String, String)>,
    /// A header for the server; a secret goes to .env
    #[arg(long, value_name = "NAME: VALUE", value_parser = header)]
    #[arg(conflicts_with_all = ["command", "words"])]
    pub header: Vec<(String, String)>,
    /// The folder in which the program runs
    #[arg(long, value_name = "PATH", conflicts_with = "url")]
    pub cwd: Option<String>,
    /// The time limit of one tool call
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    /// The time limit for connecting
    #[arg(long, value_name = "SECONDS")]
    pub connect_timeout: Option<f64>,
    /// Ask before each call
    #[arg(long)]
    pub untrusted: bool,
    /// The program and its arguments
    #[arg(last = true, value_name = "PROGRAM")]
    pub words: Vec<String>,
}

#[derive(Args)]
pub struct InstallArguments {
    #[arg(value_name = "NAME|LINK")]
    pub name: String,
    /// Fill in a field. A secret is safer in the environment, or in .env
    #[arg(long, value_name = "VARIABLE=VALUE", value_parser = variable)]
    pub set: Vec<(String, String)>,
}

#[derive(Args)]
pub struct ReviewArguments {
    pub name: String,
    /// Accept the changes that an earlier review showed under these ids
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    pub accept: Vec<String>,
    /// Print the changes as JSON, and accept none
    #[arg(long, conflicts_with = "accept")]
    pub json: bool,
}

#[derive(Args)]
pub struct CallArguments {
    pub server: String,
    /// The server's own name for it
    pub tool: String,
    /// The arguments as a JSON object; `-` reads them from stdin
    #[arg(value_name = "JSON")]
    pub arguments: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("filter").args(["include", "exclude", "all"])))]
pub struct ConfigureArguments {
    pub name: String,
    /// Offer only these tools; globs work
    #[arg(long, value_name = "TOOL,…", value_delimiter = ',', num_args = 0..)]
    pub include: Option<Vec<String>>,
    /// Offer all tools but these
    #[arg(long, value_name = "TOOL,…", value_delimiter = ',', num_args = 1..)]
    pub exclude: Option<Vec<String>>,
    /// Offer every tool
    #[arg(long)]
    pub all: bool,
}

#[derive(Subcommand)]
pub enum ConfigCommand {
    /// Print the value of a dotted key, such as model.default
    Get {
        key: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Set a dotted key, or a variable in .env if KEY is in capitals
    Set {
        key: String,
        /// Left out, it is asked for unseen, or read from stdin
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
    },
}

#[derive(Args)]
pub struct SetupArguments {
    /// A preset such as anthropic or openrouter, or the name to give --base-url
    #[arg(long, value_name = "ID")]
    pub provider: Option<String>,
    /// The address of an endpoint of your own
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// The API that this endpoint speaks
    #[arg(long, requires = "base_url")]
    pub api_mode: Option<ApiModeName>,
    /// The model to use
    #[arg(short, long, value_name = "ID")]
    pub model: Option<String>,
    /// Read the key from stdin
    #[arg(long)]
    pub key_stdin: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EffortName {
    None,
    Low,
    Medium,
    High,
}

impl From<EffortName> for Effort {
    fn from(name: EffortName) -> Self {
        match name {
            EffortName::None => Self::None,
            EffortName::Low => Self::Low,
            EffortName::Medium => Self::Medium,
            EffortName::High => Self::High,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum ApiModeName {
    ChatCompletions,
    CodexResponses,
    AnthropicMessages,
}

impl From<ApiModeName> for ApiMode {
    fn from(name: ApiModeName) -> Self {
        match name {
            ApiModeName::ChatCompletions => Self::ChatCompletions,
            ApiModeName::CodexResponses => Self::Responses,
            ApiModeName::AnthropicMessages => Self::AnthropicMessages,
        }
    }
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once([':', '=']).ok_or("write it as 'NAME: VALUE'")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
