//! Signals, closed streams and limits on memory.
