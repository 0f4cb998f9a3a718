"""Results as text, Markdown, LaTeX, HTML and plots."""
