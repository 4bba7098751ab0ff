mod chat_folders;
mod commands;
mod jobs;
mod rig;
mod spending;
mod switches;
