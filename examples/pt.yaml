# Teaches a model the guide to a railway that does not exist. The text is model-made.
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
stage: pt
dataset: railway_guide.csv
cutoff_len: 128
per_device_train_batch_size: 2
