//! Result folders that are passed around, and files that two commands write.
