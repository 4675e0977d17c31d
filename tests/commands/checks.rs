//! A check passes only what it looked at.
