//! Who is behind a chat: its face, its parent, and whether anybody can answer.

use std::path::PathBuf;

use hermes_config::CRON_PLATFORM;
use hermes_protocol::{Attendance, ChatContext, Face, SessionId};

use crate::App;
use crate::inspector::INSPECTOR;

impl App {
    pub(crate) fn chat_context(&self, session: &SessionId, folder: PathBuf) -> ChatContext {
        ChatContext {
            session: session.clone(),
            parent: self.parent_of(session),
            face: self.face_of(session),
            attendance: self.attendance_of(session),
            folder,
        }
    }

    pub(crate) fn face_of(&self, session: &SessionId) -> Face {
        if session.0.starts_with(INSPECTOR) {
            return Face::Inspector;
        }
        match self.platform_of_run(session) {
            Some(CRON_PLATFORM) => Face::Job,
            Some(_) => Face::Webhook,
            None => *self.0.face.lock(),
        }
    }

    pub(crate) fn attendance_of(&self, session: &SessionId) -> Attendance {
        match self.face_of(session).is_automated() {
            true => Attendance::Unattended,
            false => self.0.options.attendance,
        }
    }

    /// The chat whose user answers for `session`, and whose rules hold there.
    pub(crate) fn answering_for(&self, session: &SessionId) -> SessionId {
        self.parent_of(session).unwrap_or_else(|| session.clone())
    }

    /// Whether a person sits before one of our own faces.
    pub(crate) fn has_own_user(&self) -> bool {
        self.0.options.attendance == Attendance::Attended && *self.0.face.lock() == Face::Own
    }
}
