//! Fits one linear threshold unit to given inputs.
