//! Rays: generated sets and ray files.
