"""Imported by a waiting kernel, to do the slow parts of a first report before the numbers arrive."""

import ptareport.documents.report  # noqa: F401
from ptareport.documents.compose import compile_templates
from ptareport.results.record import Record

Record.model_rebuild()
compile_templates()
