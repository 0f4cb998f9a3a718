"""The document model, and its renderers: text, Markdown, LaTeX, HTML and plots."""
