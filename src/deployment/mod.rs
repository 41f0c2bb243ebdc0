//! What is to be deployed.
