//! Evaluates a network.
