//! Reads a test file into cases.
