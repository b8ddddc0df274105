"""The page's own templates, which the server and its worker both fill."""

from pathlib import Path

from replicast.render.report.layout import environment

templates = environment(Path(__file__).with_name("templates"))
