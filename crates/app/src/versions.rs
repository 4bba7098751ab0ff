//! The versions that Retry and Edit keep.
