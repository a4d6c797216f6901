"""The five hand-made descriptors of the HCFG paper, as an extractor that needs no model."""

from scenesift.model.features.classic.joined import ClassicDescriptors

__all__ = ["ClassicDescriptors"]
