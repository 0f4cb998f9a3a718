"""Settings for the manual's site. scripts/build-docs builds it."""

from wekarank import __version__

project = "wekarank"
release = __version__
html_theme = "furo"
html_show_copyright = False
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]

# The whole checkout is the source, so that the pages' links work here as they do on a forge.
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "arff/README.md", "docs/**"]
myst_heading_anchors = 4
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autodoc_member_order = "groupwise"
autodoc_default_options = {
    "members": True,
    "exclude-members": ", ".join(
        f"set_{method}_request" for method in ("fit", "predict", "score", "transform")
    ),
    # Ours, such as plot(), but not all that scikit-learn's and Python's own classes bring.
    "inherited-members": "BaseEstimator, BaseException, ClassifierMixin, TransformerMixin, "
    "SelectorMixin, _HTMLDocumentationLinkMixin, ReprHTMLMixin, _MetadataRequester, "
    "_SetOutputMixin, tuple, object",
}
napoleon_use_ivar = True
napoleon_use_rtype = False
