//! Proposes and ranks inputs.
