//! Stores patterns with their vectors, and ranks them.
