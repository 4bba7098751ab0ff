//! What each chat has read of its files.
