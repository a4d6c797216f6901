"""OpenVINO, imported so that it reports nothing to anyone."""

import sys

# Importing openvino sends an analytics event unless this module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
from openvino import opset13 as ops  # noqa: E402

__all__ = ["ops", "ov"]
