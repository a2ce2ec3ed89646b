//! Project memory: sources, pages, search and changesets.
