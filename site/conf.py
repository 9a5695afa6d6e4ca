"""Sphinx's settings."""

import sys
from pathlib import Path

import daybits

sys.path.append(str(Path(__file__).parent))

project = "daybits"
release = daybits.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "python_reference",
]

# The pages are GitHub's Markdown, with its anchors and its straight quotes.
myst_heading_anchors = 6
myst_enable_extensions = ["strikethrough"]
smartquotes_action = "D"
# Code that Pygments does not wholly know, such as JSX, is still shown.
suppress_warnings = ["misc.highlighting_failure"]

# Docstrings put code between single backticks.
default_role = "literal"
autoclass_content = "both"
autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_member_order = "bysource"
autosummary_generate = False
add_module_names = False
python_maximum_signature_line_length = 80
python_use_unqualified_type_names = True
python_display_short_literal_types = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"daybits {release}"
templates_path = ["templates"]
html_static_path: list[str] = ["static"]
html_css_files = ["site.css"]
# A page that is opened from disk may not fetch others for their excerpts.
html_show_search_summary = False
html_copy_source = False
html_show_copyright = False
html_domain_indices = False
html_theme_options = {
    f"{mode}_css_variables": {
        f"color-brand-{use}": colour for use in ("primary", "content", "visited")
    }
    for mode, colour in {"light": "#0b7a5c", "dark": "#4fd1a5"}.items()
}
