//! Where each instance lives.
