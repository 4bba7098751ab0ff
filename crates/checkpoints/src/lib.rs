//! Records what changes in a folder, and takes it back.
