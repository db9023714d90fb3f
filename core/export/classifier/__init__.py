"""Export a classifier: as a model that transformers loads by itself, as an adapter, or as ONNX."""
