"""From Markdown and matplotlib figures to finished HTML, PDF and DOCX."""

from ptareport.documents.render.document import Document
from ptareport.documents.render.pipeline import FORMATS, render_document
from ptareport.documents.render.renderers import Renderer, choose_renderer

__all__ = ["FORMATS", "Document", "Renderer", "choose_renderer", "render_document"]
