"""The tensor model under its earlier name."""

from exactconley.models.tensor.model import BandClaim
from exactconley.models.tensor.model import TensorModel as SampledMap

__all__ = ["BandClaim", "SampledMap"]
