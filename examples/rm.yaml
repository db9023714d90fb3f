# Trains a reward model that scores short answers higher. The pairs are model-made.
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
stage: rm
dataset: brief_pairs.csv
