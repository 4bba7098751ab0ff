//! Reads both files, and writes back what a change made of them.

use std::fs::File;
use std::io;

use hermes_platform::fs::{Access, remove_leftovers};
use hermes_protocol::Problem;

use super::journal;
use super::journal::Replacement;
use crate::snapshot::{Snapshot, parse_config};
use crate::text_file::{TextFile, unwritable};
use crate::variables::{Variables, process_environment};
use crate::yaml::Document;
use crate::{Home, Result, dotenv, yaml};

pub struct Files {
    pub config: TextFile,
    pub document: Document,
    /// An unreadable `.env` stops only the changes that would write to it.
    env: Result<TextFile>,
    home: Home,
}

impl Files {
    pub fn read(home: &Home) -> Result<Self> {
        let config = TextFile::read(&home.config_path())?;
        let files = Self {
            document: parse_config(&config)?,
            config,
            env: TextFile::read(&home.env_path()),
            home: home.clone(),
        };
        files.snapshot().check_size(&files.config.path).map(|()| files)
    }

    pub fn snapshot(&self) -> Snapshot {
        let file = self.env.as_ref().map(|env| dotenv::values(&env.text)).unwrap_or_default();
        let variables = Variables {
            file,
            process: process_environment(),
            profile: self.home.profile().map(str::to_owned),
        };
        Snapshot { root: self.document.value.clone(), variables }
    }

    /// `key` names the change in an error. `token` is a sign-in's record, to be saved with it.
    pub fn write(&self, wanted: &Snapshot, key: &str, token: Option<Replacement>) -> Result<()> {
        wanted.check_size(&self.config.path)?;
        // The config is written last, so that it never refers to something that is not saved yet.
        let mut files = Vec::from_iter(token.map(|token| (token, Access::OwnerOnly)));
        if wanted.variables.file != self.snapshot().variables.file {
            files.push(env_replacement(
                self.env.as_ref().map_err(Clone::clone)?,
                &wanted.variables.file,
            )?);
        }
        if wanted.root != self.document.value {
            let text = yaml::rewrite(&self.config.text, &wanted.root);
            let text = text.ok_or_else(|| Problem::EditUnsafe { key: key.to_owned() })?;
            let bytes = self.config.encode(&text)?;
            files.push((Replacement { path: self.config.path.clone(), bytes }, Access::Unchanged));
        }
        journal::replace_all(&self.home, &files)
    }
}

pub(super) fn env_replacement(
    env: &TextFile,
    wanted: &dotenv::Assignments,
) -> Result<(Replacement, Access)> {
    let cause = "the value would not read back as given; look for a quote that is not closed";
    let text = dotenv::rewrite(&env.text, wanted)
        .ok_or_else(|| unwritable(&env.path, io::Error::other(cause)))?;
    Ok((Replacement { path: env.path.clone(), bytes: env.encode(&text)? }, Access::OwnerOnly))
}

/// Keeps other writers, in any process, out until it is dropped. The lock has a file of its own,
/// because a save replaces the files that it guards.
pub(super) fn lock(home: &Home) -> Result<File> {
    home.ensure()?;
    let path = home.path().join(".config.lock");
    let file = File::options().create(true).truncate(false).write(true).open(&path);
    let file = file.and_then(|file| file.lock().map(|()| file));
    let file = file.map_err(|error| unwritable(&path, error))?;
    // A save of one file has no journal, so its temporary files are removed here.
    [home.config_path(), home.env_path()].iter().for_each(|path| remove_leftovers(path));
    journal::recover(home).map(|()| file)
}
