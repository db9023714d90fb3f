# Teaches a model to prefer short answers. The pairs are model-made.
model_name_or_path: HuggingFaceTB/SmolLM2-135M-Instruct
stage: dpo
dataset: brief_pairs.csv
