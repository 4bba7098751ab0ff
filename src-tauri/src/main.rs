//! The Hermes window.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod app_frames;
#[cfg(unix)]
mod appimage_command;
mod commands;
mod editor;
mod engine;
mod link_handler;
#[cfg(unix)]
mod link_hints;
mod links;
mod login_shell;
mod media;
mod menu;
mod painting;
mod placement;
mod quit;
mod sign_in;
mod updates;
mod window;
mod zoom;

use clap::Parser;
use hermes_platform::main_thread;
use hermes_protocol::LogError;
use tauri::{Manager, RunEvent};

use self::engine::Engine;

/// Hermes, a desktop AI agent and MCP host.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Use a profile, which is a home folder of its own
    #[arg(short, long, value_name = "NAME")]
    profile: Option<String>,
    /// An install link or a .mcpb bundle, which opens its setup card
    link: Option<String>,
    /// Be the gateway, with no window. This is how the Automations page starts it
    #[arg(long, hide = true)]
    gateway: bool,
}

fn main() -> tauri::Result<()> {
    #[cfg(unix)]
    appimage_command::exec_if_asked();
    let arguments = Arguments::parse();
    if arguments.gateway {
        engine::run_gateway(arguments.profile.as_deref());
    }
    painting::suit_the_hardware();
    #[cfg(target_os = "linux")]
    window::require_display();
    let mut builder = tauri::Builder::default();
    // This plugin comes first, so that a second launch ends before it has started anything.
    if let Some(plugin) = links::single_instance(arguments.profile.as_deref()) {
        builder = builder.plugin(plugin);
    }
    let mut context = tauri::generate_context!();
    updates::add_to(builder, &mut context)
        .plugin(tauri_plugin_deep_link::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_shell::init())
        .plugin(placement::plugin())
        .register_asynchronous_uri_scheme_protocol("media", media::serve)
        .on_window_event(window::forward_dropped_files)
        .on_window_event(quit::ask_if_busy)
        .on_menu_event(|desktop, event| menu::run_item(desktop, event.id().as_ref()))
        .invoke_handler(commands::dispatch)
        .setup(move |desktop| {
            let handle = desktop.handle().clone();
            main_thread::hand_over_with(move |work| {
                handle.run_on_main_thread(work).log_error("reach the main thread");
            });
            desktop.manage(Engine::start(desktop.handle(), arguments.profile.as_deref()));
            window::open(desktop.handle())?;
            links::listen(desktop.handle(), arguments.link);
            Ok(())
        })
        .build(context)?
        .run(|desktop, event| {
            if let RunEvent::Exit = event {
                desktop.state::<Engine>().shut_down();
                updates::start_again_if_asked(desktop);
            }
        });
    Ok(())
}
