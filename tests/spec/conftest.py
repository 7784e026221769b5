from spec.sample import folder

__all__ = ["folder"]
