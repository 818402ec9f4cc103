//! Reads a module's functions, classes, types and imports.
