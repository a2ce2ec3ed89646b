//! Has no code: its manifest does the work. Cargo compiles a crate twice, with all that depends on it, if build scripts
//! ask it for other features than programs do. Nothing depends on this package, so a release is built without it.
