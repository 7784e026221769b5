"""From results to documents: the notebook, the templates and the renderers."""
