"""The one step from raw columns to typed ones, for files, frames, dicts and streams."""
